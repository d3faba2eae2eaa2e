//! The kernel's uinput interface.
//!
//! The evdev crate's builder cannot set `phys`, and its writes allocate, so this makes the calls.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::{mem, ptr, slice};

use evdev::{EventType, InputEvent, UInputCode};
use libc::{_IO, _IOW, _IOWR, Ioctl, c_char, c_int, c_ulong};
use libc::{uinput_abs_setup, uinput_ff_erase, uinput_ff_upload, uinput_setup};
use padlink_link::ports::{Player, RumbleCommand};

use super::{PHYS_PREFIX, force_feedback, xpad};
use crate::Error;

const UINPUT: u32 = b'U' as u32;
const UI_DEV_CREATE: Ioctl = _IO(UINPUT, 1);
const UI_DEV_SETUP: Ioctl = _IOW::<uinput_setup>(UINPUT, 3);
const UI_ABS_SETUP: Ioctl = _IOW::<uinput_abs_setup>(UINPUT, 4);
const UI_SET_EVBIT: Ioctl = _IOW::<c_int>(UINPUT, 100);
const UI_SET_KEYBIT: Ioctl = _IOW::<c_int>(UINPUT, 101);
const UI_SET_ABSBIT: Ioctl = _IOW::<c_int>(UINPUT, 103);
const UI_SET_FFBIT: Ioctl = _IOW::<c_int>(UINPUT, 107);
const UI_SET_PHYS: Ioctl = _IOW::<*const c_char>(UINPUT, 108);
const UI_BEGIN_FF_UPLOAD: Ioctl = _IOWR::<uinput_ff_upload>(UINPUT, 200);
const UI_END_FF_UPLOAD: Ioctl = _IOW::<uinput_ff_upload>(UINPUT, 201);
const UI_BEGIN_FF_ERASE: Ioctl = _IOWR::<uinput_ff_erase>(UINPUT, 202);
const UI_END_FF_ERASE: Ioctl = _IOW::<uinput_ff_erase>(UINPUT, 203);

/// A virtual pad, which the kernel removes when this is dropped or the process dies.
pub(super) struct Device(File);

pub(super) fn open_uinput() -> Result<File, Error> {
    let opened =
        File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open("/dev/uinput");
    opened.map_err(|error| match error.raw_os_error() {
        // The node may exist with no driver behind it.
        Some(libc::ENOENT | libc::ENODEV | libc::ENXIO) => Error::UinputMissing,
        Some(libc::EACCES | libc::EPERM) => Error::UinputDenied,
        _ => Error::Uinput(error),
    })
}

impl Device {
    pub(super) fn create(player: Player) -> Result<Self, Error> {
        let device = Self(open_uinput()?);
        device.declare_controls().and_then(|()| device.register(player)).map_err(Error::Uinput)?;
        Ok(device)
    }

    /// Writes all of `events` with one system call.
    pub(super) fn write(&self, events: &[InputEvent]) -> io::Result<()> {
        // SAFETY: an `InputEvent` is the kernel's `input_event`, which is integers without padding.
        let bytes = unsafe { slice::from_raw_parts(events.as_ptr().cast(), size_of_val(events)) };
        (&self.0).write_all(bytes)
    }

    /// The next thing that a game did, if there is one.
    pub(super) fn read(&self) -> io::Result<Option<InputEvent>> {
        let mut bytes = [0; size_of::<InputEvent>()];
        match (&self.0).read_exact(&mut bytes) {
            // SAFETY: any bytes are a valid `input_event`.
            Ok(()) => Ok(Some(unsafe { mem::transmute::<[u8; _], InputEvent>(bytes) })),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Lets a game that waits on `event` go on, and says what it asked for.
    pub(super) fn answer(&self, event: InputEvent) -> io::Result<Option<RumbleCommand>> {
        let request_id = event.value().cast_unsigned();
        let answered = match (event.event_type(), UInputCode(event.code())) {
            (EventType::FORCEFEEDBACK, _) => {
                Ok(force_feedback::control(event.code(), event.value()))
            }
            (EventType::UINPUT, UInputCode::UI_FF_UPLOAD) => self.accept_upload(request_id),
            (EventType::UINPUT, UInputCode::UI_FF_ERASE) => self.accept_erase(request_id),
            _ => Ok(None),
        };
        match answered {
            // The request has timed out, as it does while this process is suspended.
            Err(error) if error.raw_os_error() == Some(libc::EINVAL) => Ok(None),
            answered => answered,
        }
    }

    fn accept_upload(&self, request_id: u32) -> io::Result<Option<RumbleCommand>> {
        // SAFETY: the struct is all integers.
        let mut upload = uinput_ff_upload { request_id, ..unsafe { mem::zeroed() } };
        // SAFETY: the request takes this struct.
        unsafe { self.ioctl(UI_BEGIN_FF_UPLOAD, &raw mut upload) }?;
        let command = force_feedback::upload(&upload.effect);
        upload.retval = if command.is_some() { 0 } else { -libc::EINVAL };
        // SAFETY: the request takes this struct.
        unsafe { self.ioctl(UI_END_FF_UPLOAD, &raw mut upload) }?;
        Ok(command)
    }

    fn accept_erase(&self, request_id: u32) -> io::Result<Option<RumbleCommand>> {
        let mut erase = uinput_ff_erase { request_id, retval: 0, effect_id: 0 };
        // SAFETY: both requests take this struct.
        unsafe {
            self.ioctl(UI_BEGIN_FF_ERASE, &raw mut erase)?;
            self.ioctl(UI_END_FF_ERASE, &raw mut erase)?;
        }
        Ok(force_feedback::erase(erase.effect_id))
    }

    fn declare_controls(&self) -> io::Result<()> {
        for kind in [EventType::KEY, EventType::ABSOLUTE, EventType::FORCEFEEDBACK] {
            self.set_bit(UI_SET_EVBIT, kind.0)?;
        }
        for (code, _) in xpad::BUTTONS {
            self.set_bit(UI_SET_KEYBIT, code.0)?;
        }
        for feature in force_feedback::FEATURES {
            self.set_bit(UI_SET_FFBIT, feature.0)?;
        }
        for (code, axis) in xpad::AXES {
            let (minimum, maximum) = axis.range().into_inner();
            // Unlike xpad, no fuzz: the kernel would smooth small moves, and the game would not
            // end up with the value that the owner has.
            let absinfo = libc::input_absinfo {
                value: 0,
                minimum,
                maximum,
                fuzz: 0,
                flat: axis.flat(),
                resolution: 0,
            };
            self.set_bit(UI_SET_ABSBIT, code.0)?;
            // SAFETY: the request takes this struct.
            unsafe { self.ioctl(UI_ABS_SETUP, &mut uinput_abs_setup { code: code.0, absinfo }) }?;
        }
        Ok(())
    }

    fn register(&self, player: Player) -> io::Result<()> {
        let phys = CString::new(format!("{PHYS_PREFIX}player{}", player.number()))?;
        let ff_effects_max = RumbleCommand::MAX_EFFECTS.into();
        let mut setup = uinput_setup { id: xpad::ID, name: [0; _], ff_effects_max };
        for (letter, byte) in setup.name.iter_mut().zip(xpad::NAME.bytes()) {
            *letter = c_char::from_ne_bytes([byte]);
        }
        // SAFETY: the requests take a string that they only read, this struct, and nothing.
        unsafe {
            self.ioctl(UI_SET_PHYS, phys.as_ptr().cast_mut())?;
            self.ioctl(UI_DEV_SETUP, &raw mut setup)?;
            self.ioctl(UI_DEV_CREATE, ptr::null_mut::<()>())
        }
    }

    fn set_bit(&self, request: Ioctl, bit: u16) -> io::Result<()> {
        // SAFETY: the `UI_SET_*BIT` requests take a number, and touch no memory of ours.
        check(unsafe { libc::ioctl(self.0.as_raw_fd(), request, c_ulong::from(bit)) })
    }

    /// # Safety
    ///
    /// `argument` must be valid for whatever `request` reads and writes.
    unsafe fn ioctl<T>(&self, request: Ioctl, argument: *mut T) -> io::Result<()> {
        // SAFETY: the descriptor is open, and the caller vouches for the argument.
        check(unsafe { libc::ioctl(self.0.as_raw_fd(), request, argument) })
    }
}

impl AsFd for Device {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

fn check(status: c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
