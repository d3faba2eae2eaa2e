//! The thread that holds the hooks, and its public handle.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::ptr::null_mut;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use padlink_link::grab::InputKind;
use padlink_link::ports::DeviceHub;
use windows_sys::Win32::System::Threading::GetCurrentThreadId;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    DispatchMessageW, GetMessageW, MSG, PM_NOREMOVE, PeekMessageW, PostThreadMessageW, WM_INPUT,
    WM_QUIT,
};

use super::capture::{Capture, Fate, InUse};
use super::hooks::{Event, FOCUS_CHANGED, FocusWatch, Hook, Judge};
use super::raw_input::{DeviceList, RawMice};
use crate::priority::{self, Urgency};
use crate::{DeviceFilter, Error};

/// Posted to the thread when an [`InUse`] waits for it.
const USE_CHANGED: u32 = FOCUS_CHANGED + 1;
const KINDS: [InputKind; 2] = [InputKind::Keyboard, InputKind::Mouse];

thread_local! {
    /// Here, so that the hooks can reach it.
    static READER: RefCell<Option<Reader>> = const { RefCell::new(None) };
}

/// Offers a [`DeviceHub`] two devices, "Every keyboard" and "Every mouse", from a thread of its own.
/// Each stands for all of its kind, now and as they are plugged in.
///
/// What is typed goes to this computer or to the hub, never to both. It goes to the hub only
/// while [`KeyboardsAndMice::set_in_use`] says so, and either of the
/// [`ESCAPE_CHORDS`](crate::ESCAPE_CHORDS) switches it over. At other times nothing is read.
pub struct KeyboardsAndMice {
    orders: mpsc::Sender<InUse>,
    thread_id: u32,
    thread: Option<JoinHandle<()>>,
}

impl KeyboardsAndMice {
    /// Plugs those of the two that `wanted` accepts.
    pub fn start(hub: Arc<dyn DeviceHub>, wanted: DeviceFilter) -> Result<Self, Error> {
        let capture = Capture::new(hub, &wanted);
        let (orders, inbox) = mpsc::channel();
        let (ready, thread_id) = mpsc::channel();
        let thread = thread::Builder::new().name("keyboards and mice".into()).spawn(move || {
            // SAFETY: the message is ours to write. Looking makes the queue that others post to.
            let thread_id = unsafe {
                PeekMessageW(&mut MSG::default(), null_mut(), 0, 0, PM_NOREMOVE);
                GetCurrentThreadId()
            };
            if ready.send(thread_id).is_ok() {
                run(capture, &inbox);
            }
        });
        let thread = Some(thread.map_err(Error::Watch)?);
        let thread_id = thread_id.recv().map_err(|error| Error::Watch(io::Error::other(error)))?;
        Ok(Self { orders, thread_id, thread })
    }

    /// Says whether another computer is there to type on.
    pub fn set_in_use(&self, in_use: bool) {
        self.order(if in_use { InUse::All } else { InUse::Only(BTreeSet::new()) });
    }

    /// As [`KeyboardsAndMice::set_in_use`], for the devices with these ids and no others.
    pub fn set_ids_in_use(&self, ids: BTreeSet<String>) {
        self.order(InUse::Only(ids));
    }

    fn order(&self, in_use: InUse) {
        if self.orders.send(in_use).is_ok() {
            self.post(USE_CHANGED);
        }
    }

    /// Returns whether the thread will get it.
    fn post(&self, message: u32) -> bool {
        // SAFETY: it takes only numbers. The id stays that thread's while we hold its handle.
        unsafe { PostThreadMessageW(self.thread_id, message, 0, 0) != 0 }
    }
}

impl Drop for KeyboardsAndMice {
    fn drop(&mut self) {
        let will_end = self.post(WM_QUIT);
        let Some(thread) = self.thread.take() else { return };
        // A call from the thread to the node may be what drops the node, and with it this handle.
        let is_this_thread = thread.thread().id() == thread::current().id();
        if will_end && !is_this_thread && thread.join().is_err() {
            tracing::error!("the thread for keyboards and mice panicked");
        }
    }
}

fn run(capture: Capture, orders: &mpsc::Receiver<InUse>) {
    priority::raise_this_thread(Urgency::Input);
    READER.set(Some(Reader { watch: None, devices: DeviceList::default(), capture }));
    let mut message = MSG::default();
    // SAFETY: the message is ours to write. The hooks run inside this call.
    while unsafe { GetMessageW(&mut message, null_mut(), 0, 0) } > 0 {
        with_reader(|reader| match message.message {
            WM_INPUT => reader.handle_raw_input(&message),
            FOCUS_CHANGED => reader.watch_afresh(),
            USE_CHANGED => orders.try_iter().for_each(|in_use| reader.set_in_use(&in_use)),
            _ => {}
        });
        // SAFETY: the message is as Windows gave it. This frees a `WM_INPUT`'s data.
        unsafe { DispatchMessageW(&message) };
    }
    drop(READER.take());
}

/// `None` if the reader is busy, as when Windows runs a hook in the middle of one of its calls.
fn with_reader<T>(work: impl FnOnce(&mut Reader) -> T) -> Option<T> {
    READER.with(|reader| reader.try_borrow_mut().ok()?.as_mut().map(work))
}

struct Reader {
    /// Present while a device is in use. It is first, so that the hooks are the first to go.
    watch: Option<Watch>,
    devices: DeviceList,
    capture: Capture,
}

struct Watch {
    hooks: Vec<Hook>,
    mice: Option<RawMice>,
    _focus: FocusWatch,
}

impl Reader {
    fn set_in_use(&mut self, in_use: &InUse) {
        self.capture.set_in_use(in_use);
        let is_wanted = KINDS.into_iter().any(|kind| self.capture.watches(kind));
        if !is_wanted {
            self.watch = None;
            self.capture.forget_held();
        } else if self.watch.is_none() {
            self.refresh_devices();
            match self.start_watch() {
                Ok(watch) => self.watch = Some(watch),
                Err(error) => {
                    tracing::warn!("keyboards and mice stay here, as Windows refuses: {error}");
                    self.capture.set_in_use(&InUse::Only(BTreeSet::new()));
                }
            }
        }
    }

    fn start_watch(&self) -> io::Result<Watch> {
        let mice = self.capture.watches(InputKind::Mouse).then(RawMice::listen).transpose()?;
        Ok(Watch { hooks: self.set_hooks()?, mice, _focus: FocusWatch::start() })
    }

    fn set_hooks(&self) -> io::Result<Vec<Hook>> {
        let watched = KINDS.into_iter().filter(|&kind| self.capture.watches(kind));
        watched.map(Hook::set::<Self>).collect()
    }

    /// Releases may have been missed. Windows also removes, without a word, a hook that was once slow.
    fn watch_afresh(&mut self) {
        self.capture.forget_held();
        if let (Ok(hooks), Some(watch)) = (self.set_hooks(), &mut self.watch) {
            watch.hooks = hooks;
        }
    }

    fn refresh_devices(&mut self) {
        self.devices.refresh();
        for kind in KINDS {
            self.capture.set_includes_ours(kind, self.devices.includes_ours(kind));
        }
    }

    fn handle_raw_input(&mut self, message: &MSG) {
        let mice = self.watch.as_mut().and_then(|watch| watch.mice.as_mut());
        let Some((device, distance)) = mice.and_then(|mice| mice.read(message)) else { return };
        if !self.devices.knows(device) || self.devices.includes_ours(InputKind::Mouse) {
            self.refresh_devices();
        }
        self.capture.handle_travel(distance, [0; 2]);
    }

    /// It looks for new devices before each press, so that not even the first from one of ours is shared.
    fn handle_event(&mut self, event: Event) -> Fate {
        match event {
            Event::Stroke(kind, stroke) => {
                if stroke.is_down {
                    self.refresh_devices();
                }
                return self.capture.handle_stroke(kind, stroke);
            }
            Event::Wheel(distance) => {
                self.refresh_devices();
                self.capture.handle_travel([0; 2], distance);
            }
            Event::Move => {}
        }
        self.capture.fate_of_travel()
    }
}

impl Judge for Reader {
    fn judge(event: Event) -> Fate {
        with_reader(|reader| reader.handle_event(event)).unwrap_or(Fate::Pass)
    }
}
