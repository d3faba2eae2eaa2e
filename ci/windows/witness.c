// A window that fills the screen and prints the input that it gets, as a game would see it. Each line
// ends in "padlink" if the input has padlink's mark, and otherwise in "real".
#include <stdio.h>
#include <windows.h>

enum { PADLINK_MARK = 0x504C4E4B };

static void print(const char *what, int number) {
    printf("%s %x %s\n", what, number, GetMessageExtraInfo() == PADLINK_MARK ? "padlink" : "real");
    fflush(stdout);
}

static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM word, LPARAM detail) {
    // With 0x100 for a key that has the prefix 0xE0.
    int scan_code = (detail >> 16) & 0x1FF;
    switch (message) {
    case WM_KEYDOWN: case WM_SYSKEYDOWN: print("down", scan_code); return 0;
    case WM_KEYUP: case WM_SYSKEYUP: print("up", scan_code); return 0;
    case WM_LBUTTONDOWN: print("click", 0); return 0;
    case WM_MBUTTONDOWN: print("click", 1); return 0;
    case WM_RBUTTONDOWN: print("click", 2); return 0;
    case WM_XBUTTONDOWN: print("click", 2 + HIWORD(word)); return 0;
    case WM_LBUTTONUP: print("unclick", 0); return 0;
    case WM_MOUSEWHEEL: print("wheel", HIWORD(word)); return 0;
    case WM_MOUSEMOVE: print("move", LOWORD(detail)); return 0;
    case WM_SETFOCUS: print("focus", 0); return 0;
    default: return DefWindowProcW(window, message, word, detail);
    }
}

int main(void) {
    WNDCLASSW class = {.lpfnWndProc = on_message, .lpszClassName = L"witness"};
    RegisterClassW(&class);
    int width = GetSystemMetrics(SM_CXSCREEN), height = GetSystemMetrics(SM_CYSCREEN);
    SetForegroundWindow(CreateWindowW(L"witness", L"witness", WS_POPUP | WS_VISIBLE, 0, 0, width,
                                      height, NULL, NULL, NULL, NULL));
    MSG message;
    while (GetMessageW(&message, NULL, 0, 0) > 0) {
        DispatchMessageW(&message);
    }
    return 0;
}
