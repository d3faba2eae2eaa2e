; The Windows installer. It is for one user, and needs no administrator.
; pack-windows defines VERSION, TREE (the files to install) and OUTPUT, and sets the compressor.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh

!define APPS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\padlink"
!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define PROGRAM "$INSTDIR\padlink.exe"

Name "padlink ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\padlink"
InstallDirRegKey HKCU "${APPS_KEY}" InstallLocation

!define MUI_FINISHPAGE_TEXT "Open padlink from the Start menu, or type padlink in a new terminal."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Check the drivers and the firewall"
!define MUI_FINISHPAGE_RUN_FUNCTION RunDoctor
!define MUI_UNCONFIRMPAGE_TEXT_TOP "padlink will be removed. Your identity, pairings and settings stay, and so do the drivers."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Runs the installed padlink with no window, and leaves its exit status in $0.
!macro Padlink ARGUMENTS
    nsExec::ExecToLog '"${PROGRAM}" ${ARGUMENTS}'
    Pop $0
!macroend

; Changes this user's Path, and tells Explorer, so that new terminals get it.
!macro ChangePath FLAGS
    !insertmacro Padlink "user-path ${FLAGS}"
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

; Opens an ${If} that holds if the service runs this copy of padlink, and not one from elsewhere.
!macro IfServiceIsOurs
    ReadRegStr $0 HKCU "${RUN_KEY}" padlink
    ${If} $0 == '"${PROGRAM}" service start'
!macroend

!macro Fail MESSAGE
    MessageBox MB_ICONSTOP "${MESSAGE}" /SD IDOK
    SetErrorLevel 1
    Abort "${MESSAGE}"
!macroend

Function RunDoctor
    SetOutPath "$PROFILE"
    Exec '"$SYSDIR\cmd.exe" /k ""${PROGRAM}" doctor --fix"'
FunctionEnd

Var ServiceWasRunning

; A running program cannot be overwritten or deleted, but it can be renamed, and then runs on.
; The next installer or uninstaller deletes it.
Function MoveOldProgramAside
    Delete "$INSTDIR\padlink.old-*"
    Delete "${PROGRAM}"
    ${For} $1 1 100
        ${If} ${FileExists} "${PROGRAM}"
            Rename "${PROGRAM}" "$INSTDIR\padlink.old-$1"
        ${EndIf}
    ${Next}
FunctionEnd

Section
    !insertmacro IfServiceIsOurs
        !insertmacro Padlink "service status"
        ${If} $0 == 0
            StrCpy $ServiceWasRunning yes
            !insertmacro Padlink "service stop"
        ${EndIf}
    ${EndIf}
    Call MoveOldProgramAside

    ClearErrors
    SetOutPath "$INSTDIR"
    File "${TREE}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    ${If} ${Errors}
        !insertmacro Fail "padlink cannot be written to $INSTDIR. Choose a folder of your own."
    ${EndIf}

    ; This is also where the shortcut starts. Its console is there only until the page has opened.
    SetOutPath "$PROFILE"
    CreateShortcut "$SMPROGRAMS\padlink.lnk" "${PROGRAM}" "ui --start" \
        "" "" SW_SHOWMINIMIZED "" "Plug a controller into one computer and play on another"

    WriteRegStr HKCU "${APPS_KEY}" DisplayName padlink
    WriteRegStr HKCU "${APPS_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APPS_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${APPS_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${APPS_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${APPS_KEY}" NoModify 1
    WriteRegDWORD HKCU "${APPS_KEY}" NoRepair 1
    ${GetSize} "$INSTDIR" "/M=padlink.exe /S=0K /G=0" $0 $1 $2
    WriteRegDWORD HKCU "${APPS_KEY}" EstimatedSize $0

    !insertmacro ChangePath ""
    ; 3 means that the folder was on Path already, perhaps for other programs.
    ${If} $0 == 0
        WriteRegDWORD HKCU "${APPS_KEY}" AddedToPath 1
    ${ElseIf} $0 != 3
        MessageBox MB_ICONEXCLAMATION "padlink is installed, but is not on your Path. Show details says why." /SD IDOK
    ${EndIf}
    ${If} $ServiceWasRunning == yes
        !insertmacro Padlink "service start"
    ${EndIf}
SectionEnd

; Deletes the program, waiting up to five seconds for it to end.
Function un.DeleteProgram
    ${For} $1 1 50
        Delete "${PROGRAM}"
        ${IfNot} ${FileExists} "${PROGRAM}"
            ${Break}
        ${EndIf}
        Sleep 100
    ${Next}
FunctionEnd

; Only files that were installed are deleted, in case the folder holds others.
Section Uninstall
    !insertmacro IfServiceIsOurs
        !insertmacro Padlink "service uninstall"
        ; In case the program is damaged or gone.
        DeleteRegValue HKCU "${RUN_KEY}" padlink
    ${EndIf}
    ReadRegDWORD $R0 HKCU "${APPS_KEY}" AddedToPath
    ${If} $R0 == 1
        !insertmacro ChangePath --remove
    ${EndIf}

    ; One that is still running from before an upgrade can be stopped only while the program exists.
    Delete "$INSTDIR\padlink.old-*"
    ${If} ${FileExists} "$INSTDIR\padlink.old-*"
        !insertmacro Padlink stop
    ${EndIf}
    Call un.DeleteProgram
    ${If} ${FileExists} "${PROGRAM}"
        !insertmacro Padlink stop
        Call un.DeleteProgram
    ${EndIf}
    ${If} ${FileExists} "${PROGRAM}"
        !insertmacro ChangePath ""
        !insertmacro Fail "padlink is still running. Close it, and uninstall again."
    ${EndIf}

    Delete "$INSTDIR\padlink.old-*"
    Delete "$INSTDIR\LICENSE-APACHE.txt"
    Delete "$INSTDIR\LICENSE-MIT.txt"
    Delete "$INSTDIR\THIRD-PARTY.txt"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\padlink.lnk"
    DeleteRegKey HKCU "${APPS_KEY}"
SectionEnd
