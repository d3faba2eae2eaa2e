//! What the kernel's driver offers for a device beside the node that is read.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Node, SysfsControls, grab};
use crate::gamepads::Exclusivity;
use crate::sysfs::{Entry, Hardware};

pub(crate) struct Driver {
    /// The nodes that are read: one, or two for a pair of Joy-Cons.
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

    pub(crate) fn controls(&self) -> Option<SysfsControls> {
        SysfsControls::of(self.hardware.first()?, self.is_read_through_hidraw())
    }

    /// Whether the device's motion sensors have a node of their own, which could be read.
    pub(crate) fn has_motion_node(&self) -> bool {
        let hardware = self.hardware.first().filter(|_| !self.is_read_through_hidraw());
        hardware.and_then(Hardware::motion_node).is_some_and(|path| grab::open(&path).is_ok())
    }

    /// Gives `node` a descriptor to wait on for each node that SDL reads.
    pub(crate) fn listen(&self, node: &mut Node) {
        let added = self.paths.iter().try_for_each(|path| node.add_wake_fd(path));
        node.needs_polling = added.is_err() || self.paths.is_empty();
    }

    /// Grabs each evdev node that is not grabbed yet. The grabs last as long as `self` and `node`.
    pub(crate) fn claim(&mut self, node: &Node) -> Exclusivity {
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

    /// Undoes [`Driver::claim`].
    pub(crate) fn release(&mut self) {
        std::mem::take(&mut self.grabbed).values().for_each(grab::release);
    }

    fn grab(&mut self, path: &Path, node: &Node) -> io::Result<()> {
        if !self.grabbed.contains_key(path) {
            let descriptor =
                node.reader_of(path).map_or_else(|| grab::open(path), OwnedFd::try_clone)?;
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
}
