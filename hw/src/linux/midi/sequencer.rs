//! The kernel's ALSA sequencer interface.
//!
//! The crates for it link to libasound, without which padlink would then not start. So this makes
//! the few calls itself.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};

use libc::{_IOR, _IOW, _IOWR, Ioctl};

use super::messages::Message;
use crate::Error;
use crate::linux::{OpenError, open_driver};

const SEQUENCER: u32 = b'S' as u32;
const CLIENT_ID: Ioctl = _IOR::<c_int>(SEQUENCER, 0x01);
const GET_CLIENT_INFO: Ioctl = _IOWR::<ClientInfo>(SEQUENCER, 0x10);
const SET_CLIENT_INFO: Ioctl = _IOW::<ClientInfo>(SEQUENCER, 0x11);
const CREATE_PORT: Ioctl = _IOWR::<PortInfo>(SEQUENCER, 0x20);
const SUBSCRIBE_PORT: Ioctl = _IOW::<Subscription>(SEQUENCER, 0x30);
const QUERY_NEXT_CLIENT: Ioctl = _IOWR::<ClientInfo>(SEQUENCER, 0x51);
const QUERY_NEXT_PORT: Ioctl = _IOWR::<PortInfo>(SEQUENCER, 0x52);

// What a port allows.
const READ: u32 = 1 << 0 | 1 << 5;
const WRITE: u32 = 1 << 1 | 1 << 6;
const HIDDEN: u32 = 1 << 7;
/// A port's type: plain MIDI, from a program.
const APPLICATION_PORT: u32 = 1 << 1 | 1 << 20;
/// A client with this gets only the types of event in its filter.
const USE_EVENT_FILTER: u32 = 1 << 31;

// The types of event that are read.
const NOTE_ON: u8 = 6;
const NOTE_OFF: u8 = 7;
const CONTROLLER: u8 = 10;
const PITCH_BEND: u8 = 13;
const PORT_START: u8 = 63;
const PORT_EXIT: u8 = 64;

const NO_QUEUE: u8 = 253;
const SUBSCRIBERS: Address = [254, 253];
/// The port that tells of other ports as they come and go.
pub(super) const ANNOUNCEMENTS: Address = [0, 1];

pub(super) const EVENT_BYTES: usize = 28;
/// An event with this flag is followed by its data, which is padded to the size of whole events.
const HAS_DATA: u8 = 1 << 2;
/// The kernel holds 200 events for a client, and a read must have room for one that takes them all.
const EVENTS_PER_READ: usize = 256;

/// A client's number, and a port's within it.
pub(super) type Address = [u8; 2];

#[repr(C)]
struct ClientInfo {
    client: c_int,
    kind: c_int,
    name: [u8; 64],
    filter: u32,
    multicast_filter: [u8; 8],
    event_filter: [u8; 32],
    ports: c_int,
    events_lost: c_int,
    card: c_int,
    process: c_int,
    reserved: [u8; 56],
}

#[repr(C)]
struct PortInfo {
    address: Address,
    name: [u8; 64],
    capability: u32,
    kind: u32,
    counts: [c_int; 5],
    kernel: *mut c_void,
    flags: u32,
    reserved: [u8; 60],
}

#[repr(C)]
struct Subscription {
    sender: Address,
    destination: Address,
    options: [u32; 19],
}

/// A client of the sequencer, with one port.
pub(super) struct Sequencer {
    file: File,
    port: Address,
}

/// Which way MIDI goes through our port.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// Other programs can connect to it, as to a keyboard.
    Sends,
    Receives,
}

/// Another client's port that sends MIDI.
pub(super) struct SourcePort {
    pub(super) address: Address,
    pub(super) client_name: String,
    pub(super) name: String,
    /// The number of its sound card, if it is hardware.
    pub(super) card: Option<u32>,
}

pub(super) enum Event {
    Midi(Address, Message),
    PortAdded,
    PortRemoved(Address),
}

impl Sequencer {
    pub(super) fn open(
        client_name: &str,
        port_name: &str,
        direction: Direction,
    ) -> Result<Self, Error> {
        let file = open_driver("/dev/snd/seq").map_err(|refusal| match refusal {
            OpenError::Missing => Error::SequencerMissing,
            OpenError::Denied => Error::SequencerDenied,
            OpenError::Other(error) => Error::Sequencer(error),
        })?;
        let mut sequencer = Self { file, port: [0; 2] };
        sequencer.register(client_name, port_name, direction).map_err(Error::Sequencer)?;
        Ok(sequencer)
    }

    /// Every port that any program may connect to and get MIDI from.
    pub(super) fn source_ports(&self) -> Vec<SourcePort> {
        let mut found = Vec::new();
        // SAFETY: both structs are all integers, and a pointer that may be null.
        let (mut client, mut port) =
            unsafe { (mem::zeroed::<ClientInfo>(), mem::zeroed::<PortInfo>()) };
        // Each query gives what follows its argument. So this skips client 0, the sequencer's own.
        // SAFETY: the request takes this struct.
        while unsafe { self.ioctl(QUERY_NEXT_CLIENT, &mut client) }.is_ok() {
            port.address = [client.client.to_le_bytes()[0], u8::MAX];
            // SAFETY: the request takes this struct.
            while unsafe { self.ioctl(QUERY_NEXT_PORT, &mut port) }.is_ok() {
                if port.capability & (READ | HIDDEN) == READ {
                    found.push(SourcePort {
                        address: port.address,
                        client_name: text_of(&client.name),
                        name: text_of(&port.name),
                        card: client.card.try_into().ok(),
                    });
                }
            }
        }
        found
    }

    /// Has `sender`'s events come to our port.
    pub(super) fn subscribe(&self, sender: Address) -> io::Result<()> {
        let mut subscription = Subscription { sender, destination: self.port, options: [0; _] };
        // SAFETY: the request takes this struct.
        unsafe { self.ioctl(SUBSCRIBE_PORT, &mut subscription) }
    }

    /// Gives `on_event` each event that is waiting. An error means that some were lost.
    pub(super) fn read(&self, mut on_event: impl FnMut(Event)) -> io::Result<()> {
        let mut events = [[0; EVENT_BYTES]; EVENTS_PER_READ];
        let length = match (&self.file).read(events.as_flattened_mut()) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
            length => length?,
        };
        let mut unread = &events[..length / EVENT_BYTES];
        while let [event, rest @ ..] = unread {
            unread = rest.get(data_bytes(event).div_ceil(EVENT_BYTES)..).unwrap_or_default();
            decode(event).into_iter().for_each(&mut on_event);
        }
        Ok(())
    }

    /// The event that sends `message` to whoever has connected to our port, on channel 1.
    fn encode(&self, message: Message) -> [u8; EVENT_BYTES] {
        let (kind, note, parameter, value) = match message {
            Message::NoteOn { note, velocity } => (NOTE_ON, [note, velocity], 0, 0),
            Message::NoteOff { note } => (NOTE_OFF, [note, 0], 0, 0),
            Message::Controller { number, value } => (CONTROLLER, [0; 2], number, value.into()),
            Message::PitchBend(bend) => (PITCH_BEND, [0; 2], 0, bend),
        };
        let mut event = [0; EVENT_BYTES];
        event[0] = kind;
        event[3] = NO_QUEUE;
        event[12..14].copy_from_slice(&self.port);
        event[14..16].copy_from_slice(&SUBSCRIBERS);
        event[17..19].copy_from_slice(&note);
        event[20..24].copy_from_slice(&u32::from(parameter).to_ne_bytes());
        event[24..].copy_from_slice(&value.to_ne_bytes());
        event
    }

    pub(super) fn send(&self, message: Message) -> io::Result<()> {
        (&self.file).write_all(&self.encode(message))
    }

    fn register(
        &mut self,
        client_name: &str,
        port_name: &str,
        direction: Direction,
    ) -> io::Result<()> {
        // SAFETY: both structs are all integers, and a pointer that may be null.
        let (mut client, mut port) =
            unsafe { (mem::zeroed::<ClientInfo>(), mem::zeroed::<PortInfo>()) };
        // SAFETY: the requests take a number, and this struct.
        unsafe {
            self.ioctl(CLIENT_ID, &mut client.client)?;
            self.ioctl(GET_CLIENT_INFO, &mut client)?;
        }
        client.name = name_field(client_name);
        // A port that receives takes everything, since a sender is stuck on an event that is refused.
        if direction == Direction::Sends {
            client.filter = USE_EVENT_FILTER;
        }
        port.address = [client.client.to_le_bytes()[0], 0];
        port.name = name_field(port_name);
        port.kind = APPLICATION_PORT;
        port.capability = if direction == Direction::Sends { READ } else { WRITE | HIDDEN };
        // SAFETY: the requests take these structs.
        unsafe {
            self.ioctl(SET_CLIENT_INFO, &mut client)?;
            self.ioctl(CREATE_PORT, &mut port)?;
        }
        self.port = port.address;
        Ok(())
    }

    /// # Safety
    ///
    /// `argument` must be of the type that `request` reads and writes.
    unsafe fn ioctl<T>(&self, request: Ioctl, argument: &mut T) -> io::Result<()> {
        // SAFETY: the descriptor is open, and the caller vouches for the argument.
        let status = unsafe { libc::ioctl(self.file.as_raw_fd(), request, &raw mut *argument) };
        if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

impl AsFd for Sequencer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

/// How much data follows an event, as it does a system message.
fn data_bytes(event: &[u8; EVENT_BYTES]) -> usize {
    let length = u32::from_ne_bytes([event[16], event[17], event[18], event[19]]);
    if event[1] & HAS_DATA == 0 { 0 } else { length as usize }
}

/// `None` for a number that MIDI does not have, which a program can send.
fn decode(event: &[u8; EVENT_BYTES]) -> Option<Event> {
    let word =
        |at: usize| i32::from_ne_bytes([event[at], event[at + 1], event[at + 2], event[at + 3]]);
    let seven_bits = |number: i32| u8::try_from(number).ok().filter(|number| *number < 128);
    let note = || seven_bits(event[17].into());
    let message = match event[0] {
        NOTE_ON => Message::NoteOn { note: note()?, velocity: seven_bits(event[18].into())? },
        NOTE_OFF => Message::NoteOff { note: note()? },
        CONTROLLER => {
            Message::Controller { number: seven_bits(word(20))?, value: seven_bits(word(24))? }
        }
        PITCH_BEND => Message::PitchBend(word(24)),
        PORT_START => return Some(Event::PortAdded),
        PORT_EXIT => return Some(Event::PortRemoved([event[16], event[17]])),
        _ => return None,
    };
    Some(Event::Midi([event[12], event[13]], message))
}

/// The last byte stays 0, to end the name.
fn name_field(name: &str) -> [u8; 64] {
    let mut field = [0; 64];
    field[..63].iter_mut().zip(name.bytes()).for_each(|(letter, byte)| *letter = byte);
    field
}

fn text_of(field: &[u8]) -> String {
    let name = field.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(name).trim().to_owned()
}
