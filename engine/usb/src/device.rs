//! A USB device: its descriptors, its functions, and the requests that every device answers.

use std::collections::BTreeMap;

use crate::descriptors::{CONFIGURATION_VALUE, Descriptors, Speed};
use crate::feedback::Feedbacks;
use crate::function::Function;
use crate::setup::{Answer, DONE, Setup, kind, request};
use crate::sound::Sound;

/// A virtual controller, keyboard or mouse, ready for an [`Attachment`](crate::Attachment).
pub struct Device {
    pub(crate) descriptors: Descriptors,
    pub(crate) function: Box<dyn Function>,
    pub(crate) sound: Option<Sound>,
    /// 0 until the host has chosen one.
    configuration: u8,
    /// Each interface's setting, where the host has chosen one.
    settings: BTreeMap<u8, u8>,
}

impl Device {
    pub(crate) fn new(descriptors: Descriptors, function: impl Function + 'static) -> Self {
        let function = Box::new(function);
        Self { descriptors, function, sound: None, configuration: 0, settings: BTreeMap::new() }
    }

    /// The speed at which the host must attach it.
    pub fn speed(&self) -> Speed {
        self.descriptors.speed
    }

    pub(crate) fn is_configured(&self) -> bool {
        self.configuration != 0
    }

    pub(crate) fn control(
        &mut self,
        setup: Setup,
        data: &[u8],
        feedback: &mut Feedbacks,
    ) -> Answer {
        use kind::{
            FROM_DEVICE, FROM_ENDPOINT, FROM_INTERFACE, TO_DEVICE, TO_ENDPOINT, TO_INTERFACE,
        };
        let [value, descriptor_type] = setup.value;
        let [interface, _] = setup.index;
        let interfaces = &self.descriptors.interfaces;
        match (setup.kind, setup.request) {
            (FROM_DEVICE, request::GET_DESCRIPTOR) => self.descriptors.get(descriptor_type, value),
            (FROM_DEVICE | FROM_INTERFACE | FROM_ENDPOINT, request::GET_STATUS) => Some(vec![0; 2]),
            (TO_DEVICE | TO_ENDPOINT, request::CLEAR_FEATURE | request::SET_FEATURE) => DONE,
            (FROM_DEVICE, request::GET_CONFIGURATION) => Some(vec![self.configuration]),
            (TO_DEVICE, request::SET_CONFIGURATION) if value <= CONFIGURATION_VALUE => {
                self.configuration = value;
                self.settings.clear();
                DONE
            }
            (FROM_INTERFACE, request::GET_INTERFACE) if interfaces.has_setting(interface, 0) => {
                Some(vec![self.settings.get(&interface).copied().unwrap_or(0)])
            }
            (TO_INTERFACE, request::SET_INTERFACE) if interfaces.has_setting(interface, value) => {
                self.settings.insert(interface, value);
                DONE
            }
            // A reset of the hub's port, which Windows' driver passes on.
            (kind::CLASS_TO_PORT, request::SET_FEATURE) => DONE,
            _ => match &mut self.sound {
                Some(sound) if Sound::is_addressed_by(setup) => sound.control(setup, data),
                _ => self.function.control(setup, data, feedback),
            },
        }
    }
}
