//! The kernel's uinput interface.
//!
//! The evdev crate's builder cannot set `phys`, and its writes allocate, so this makes the calls.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::{mem, ptr, slice};

use evdev::{EventType, InputEvent, UInputCode};
use libc::{_IO, _IOW, _IOWR, Ioctl, UINPUT_MAX_NAME_SIZE, c_char, c_int, c_ulong};
use libc::{uinput_abs_setup, uinput_ff_erase, uinput_ff_upload, uinput_setup};
use padlink_link::ports::RumbleCommand;

use super::force_feedback::{self, Motors};
use super::layout::Layout;
use crate::Error;
use crate::linux::{OpenError, open_driver};

const UINPUT: u32 = b'U' as u32;
const UI_DEV_CREATE: Ioctl = _IO(UINPUT, 1);
const UI_DEV_SETUP: Ioctl = _IOW::<uinput_setup>(UINPUT, 3);
const UI_ABS_SETUP: Ioctl = _IOW::<uinput_abs_setup>(UINPUT, 4);
const UI_SET_EVBIT: Ioctl = _IOW::<c_int>(UINPUT, 100);
const UI_SET_KEYBIT: Ioctl = _IOW::<c_int>(UINPUT, 101);
const UI_SET_RELBIT: Ioctl = _IOW::<c_int>(UINPUT, 102);
const UI_SET_ABSBIT: Ioctl = _IOW::<c_int>(UINPUT, 103);
const UI_SET_FFBIT: Ioctl = _IOW::<c_int>(UINPUT, 107);
const UI_SET_PHYS: Ioctl = _IOW::<*const c_char>(UINPUT, 108);
const UI_SET_PROPBIT: Ioctl = _IOW::<c_int>(UINPUT, 110);
const UI_BEGIN_FF_UPLOAD: Ioctl = _IOWR::<uinput_ff_upload>(UINPUT, 200);
const UI_END_FF_UPLOAD: Ioctl = _IOW::<uinput_ff_upload>(UINPUT, 201);
const UI_BEGIN_FF_ERASE: Ioctl = _IOWR::<uinput_ff_erase>(UINPUT, 202);
const UI_END_FF_ERASE: Ioctl = _IOW::<uinput_ff_erase>(UINPUT, 203);

/// An open `/dev/uinput`, with one device behind it.
pub(super) struct Node(File);

pub(in crate::linux) fn open() -> Result<File, Error> {
    open_driver("/dev/uinput").map_err(|refusal| match refusal {
        OpenError::Missing => Error::UinputMissing,
        OpenError::Denied => Error::UinputDenied,
        OpenError::Other(error) => Error::Uinput(error),
    })
}

impl Node {
    pub(super) fn create(layout: &Layout, phys: &str) -> Result<Self, Error> {
        let node = Self(open()?);
        node.declare(layout).and_then(|()| node.register(layout, phys)).map_err(Error::Uinput)?;
        Ok(node)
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
    pub(super) fn answer(
        &self,
        event: InputEvent,
        motors: Motors,
    ) -> io::Result<Option<RumbleCommand>> {
        let request_id = event.value().cast_unsigned();
        let answered = match (event.event_type(), UInputCode(event.code())) {
            (EventType::FORCEFEEDBACK, _) => {
                Ok(force_feedback::control(event.code(), event.value()))
            }
            (EventType::UINPUT, UInputCode::UI_FF_UPLOAD) => self.accept_upload(request_id, motors),
            (EventType::UINPUT, UInputCode::UI_FF_ERASE) => self.accept_erase(request_id),
            _ => Ok(None),
        };
        match answered {
            // The request has timed out, as it does while this process is suspended.
            Err(error) if error.raw_os_error() == Some(libc::EINVAL) => Ok(None),
            answered => answered,
        }
    }

    fn accept_upload(&self, request_id: u32, motors: Motors) -> io::Result<Option<RumbleCommand>> {
        // SAFETY: the struct is all integers.
        let mut upload = uinput_ff_upload { request_id, ..unsafe { mem::zeroed() } };
        // SAFETY: the request takes this struct.
        unsafe { self.ioctl(UI_BEGIN_FF_UPLOAD, &raw mut upload) }?;
        let command = force_feedback::upload(&upload.effect, motors);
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

    fn declare(&self, layout: &Layout) -> io::Result<()> {
        // Without this bit, udev and SDL take a device that has only axes for an accelerometer.
        self.set_bit(UI_SET_EVBIT, EventType::KEY.0)?;
        for &(code, source) in &layout.controls {
            self.set_bit(UI_SET_EVBIT, source.event_type().0)?;
            let request = match source.event_type() {
                EventType::KEY => UI_SET_KEYBIT,
                EventType::RELATIVE => UI_SET_RELBIT,
                _ => UI_SET_ABSBIT,
            };
            self.set_bit(request, code)?;
            if let Some(absinfo) = source.absinfo(&layout.untouched) {
                // SAFETY: the request takes this struct.
                unsafe { self.ioctl(UI_ABS_SETUP, &mut uinput_abs_setup { code, absinfo }) }?;
            }
        }
        for property in &layout.properties {
            self.set_bit(UI_SET_PROPBIT, property.0)?;
        }
        for feature in layout.motors.features() {
            self.set_bit(UI_SET_EVBIT, EventType::FORCEFEEDBACK.0)?;
            self.set_bit(UI_SET_FFBIT, feature.0)?;
        }
        Ok(())
    }

    fn register(&self, layout: &Layout, phys: &str) -> io::Result<()> {
        let phys = CString::new(phys)?;
        let effects = if layout.motors == Motors::None { 0 } else { RumbleCommand::MAX_EFFECTS };
        let mut setup =
            uinput_setup { id: layout.id, name: [0; _], ff_effects_max: effects.into() };
        // The last byte stays 0, to end the name.
        for (letter, &byte) in setup.name[..UINPUT_MAX_NAME_SIZE - 1].iter_mut().zip(&layout.name) {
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

impl AsFd for Node {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

fn check(status: c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
