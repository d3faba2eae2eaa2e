//! What the kernel's driver offers for a device beside the node that SDL reads.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Controls, Node, grab};
use crate::gamepads::Exclusivity;
use crate::sysfs::{Entry, Hardware};

pub(crate) struct Driver {
    /// The nodes that SDL reads: one, or two for a pair of Joy-Cons.
    paths: Vec<PathBuf>,
    hardware: Vec<Hardware>,
    grabbed: BTreeMap<PathBuf, OwnedFd>,
}

impl Driver {
    pub(crate) fn of(paths: &[String]) -> Self {
        let paths: Vec<_> =
            paths.iter().map(PathBuf::from).filter(|it| it.starts_with("/dev")).collect();
        let hardware = paths.iter().filter_map(|path| Entry::of(path).hardware()).collect();
        Self { paths, hardware, grabbed: BTreeMap::new() }
    }

    pub(crate) fn hid_paths(&self) -> Vec<String> {
        self.hidraw_nodes().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    pub(crate) fn controls(&self) -> Option<Controls> {
        Controls::of(self.hardware.first()?, self.is_read_through_hidraw())
    }

    /// Whether the device's motion sensors have a node of their own, which SDL could read.
    pub(crate) fn has_motion_node(&self) -> bool {
        self.motion_node().is_some_and(|path| grab::open(&path).is_ok())
    }

    /// Gives `node` a doorbell for each further node that SDL reads.
    pub(crate) fn listen(&self, node: &mut Node, with_motion: bool) {
        let motion = self.motion_node().filter(|_| with_motion);
        let added = self.paths.iter().chain(&motion).try_for_each(|path| node.add_doorbell(path));
        let is_deaf_to_motion = with_motion && motion.is_none() && !self.is_read_through_hidraw();
        node.needs_polling = added.is_err() || self.paths.is_empty() || is_deaf_to_motion;
    }

    /// Whether any node has come, gone or changed hands since the last call.
    pub(crate) fn may_have_changed(&self, node: &Node) -> bool {
        node.saw_hotplug.take()
    }

    /// Grabs each evdev node that is not grabbed yet. The grabs last as long as `self` and `node`.
    pub(crate) fn claim(&mut self, node: &mut Node) -> Exclusivity {
        if self.paths.is_empty() {
            return Exclusivity::Failed("its device nodes are not known".into());
        }
        let own = self.paths.iter().filter(|path| !Entry::of(path).is_hidraw).cloned();
        let nodes: Vec<_> =
            own.chain(self.hardware.iter().flat_map(Hardware::evdev_nodes)).collect();
        let failures = nodes.into_iter().filter_map(|path| {
            let error = self.grab(&path, node).err()?;
            Some(match error.kind() {
                io::ErrorKind::ResourceBusy => {
                    format!("another program has grabbed {}", path.display())
                }
                _ => format!("cannot grab {}: {error}", path.display()),
            })
        });
        // Every node is tried, whatever became of those before it.
        match failures.reduce(|first, _| first) {
            Some(reason) if self.grabbed.is_empty() => Exclusivity::Failed(reason),
            Some(reason) => Exclusivity::Partial(reason),
            None => self.exposed_hidraw_node().map_or(Exclusivity::Held, |path| {
                Exclusivity::Partial(format!(
                    "programs that read {}, as Steam does, still see it: hidraw has no grab",
                    path.display()
                ))
            }),
        }
    }

    fn grab(&mut self, path: &Path, node: &mut Node) -> io::Result<()> {
        if !self.grabbed.contains_key(path) {
            let descriptor = node.sdl_descriptor(path).unwrap_or_else(|| grab::open(path))?;
            grab::grab(&descriptor)?;
            self.grabbed.insert(path.to_owned(), descriptor);
        }
        Ok(())
    }

    /// A hidraw node that SDL reads, or that is not root's alone.
    fn exposed_hidraw_node(&self) -> Option<PathBuf> {
        let is_open = |path: &PathBuf| {
            path.metadata().is_ok_and(|it| it.uid() != 0 || it.mode() & 0o077 != 0)
        };
        self.hidraw_nodes().find(|path| self.is_read_through_hidraw() || is_open(path))
    }

    fn is_read_through_hidraw(&self) -> bool {
        self.paths.iter().any(|path| Entry::of(path).is_hidraw)
    }

    fn hidraw_nodes(&self) -> impl Iterator<Item = PathBuf> {
        self.hardware.iter().flat_map(Hardware::hidraw_nodes)
    }

    fn motion_node(&self) -> Option<PathBuf> {
        let hardware = self.hardware.first().filter(|_| !self.is_read_through_hidraw())?;
        hardware.evdev_nodes().find(|path| Entry::of(path).is_motion_sensor())
    }
}
