//! The owner's side: our devices, streamed to each peer, and the effects that come back.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::context::Context;
use super::{RequestError, SharedDevice};
use crate::devices::{Offer, RestAnnouncer, Stream};
use crate::effects::{Arbiter, Demand, DemandLatch};
use crate::event::{Event, Problem};
use crate::handshake::Capabilities;
use crate::limits::{AUDIO_FRAME_BYTES, MAX_SHARED_DEVICES};
use crate::ports::{Actuator, DeviceKey, PlugError};
use crate::session::{Kind, Message, Opened, Private};
use crate::trust::{Fingerprint, Sharing};
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::InputState;
use crate::wire::output::{Effect, kind};

#[derive(Default)]
pub(super) struct Owner {
    devices: BTreeMap<DeviceKey, Local>,
    offers: BTreeMap<Fingerprint, Offer>,
    plugged: u64,
}

struct Local {
    info: DeviceInfo,
    stream: Stream,
    rest: Option<RestAnnouncer>,
    arbiter: Arbiter,
    demands: DemandLatch,
    actuator: Box<dyn Actuator>,
}

impl Owner {
    pub(super) fn plug(
        &mut self,
        info: DeviceInfo,
        actuator: Box<dyn Actuator>,
    ) -> Result<DeviceKey, PlugError> {
        if info.id.is_empty() {
            return Err(PlugError::EmptyId);
        }
        if self.devices.values().any(|device| device.info.id == info.id) {
            return Err(PlugError::DuplicateId);
        }
        if self.devices.len() == MAX_SHARED_DEVICES {
            return Err(PlugError::TooMany);
        }
        self.plugged += 1;
        let [epoch, ..] = self.plugged.to_le_bytes();
        let (stream, rest) = (Stream::new(epoch, &info), RestAnnouncer::new(&info));
        let (arbiter, demands) = (Arbiter::default(), DemandLatch::default());
        let device = Local { info, stream, rest, arbiter, demands, actuator };
        self.devices.insert(DeviceKey(self.plugged), device);
        Ok(DeviceKey(self.plugged))
    }

    pub(super) fn unplug(
        &mut self,
        context: &mut Context,
        key: DeviceKey,
    ) -> Option<Box<dyn Actuator>> {
        let mut device = self.devices.remove(&key)?;
        self.offers.keys().for_each(|&peer| device.release(context, peer));
        Some(device.actuator)
    }

    /// Sends a changed state to every peer, and returns when it must be repeated.
    pub(super) fn input(
        &mut self,
        context: &mut Context,
        key: DeviceKey,
        state: &InputState,
    ) -> Instant {
        let Some(device) = self.devices.get_mut(&key) else { return Instant::NEVER };
        device.stream.change(context.now, state, |peer, frame| context.links.send(peer, frame));
        let Some(rest) = &mut device.rest else { return device.stream.deadline() };
        rest.observe(context.now, &device.info, state);
        device.stream.deadline().min(rest.deadline())
    }

    /// The offer for a peer that is about to be linked, and the list that ends its handshake.
    pub(super) fn open_offer(
        &self,
        name: &str,
        sharing: &Sharing,
        theirs: Capabilities,
    ) -> (Offer, Vec<u8>) {
        Offer::open(name, &offered(&self.devices, sharing, theirs), theirs.descriptions)
    }

    /// Takes up the offer made for a new link. It still has to be published.
    pub(super) fn attach(&mut self, context: &mut Context, peer: Fingerprint, offer: Offer) {
        // Forces that are refreshed carry on over a replaced link, or lapse by themselves.
        if !context.capabilities(peer).force_refresh {
            self.detach(context, peer);
        }
        self.offers.insert(peer, offer);
    }

    pub(super) fn detach(&mut self, context: &mut Context, peer: Fingerprint) {
        self.offers.remove(&peer);
        self.devices.values_mut().for_each(|device| device.release(context, peer));
    }

    /// Tells `peer` which devices it gets now, and their states. Says whether a device is left
    /// out for want of a slot.
    pub(super) fn publish(&mut self, context: &mut Context, peer: Fingerprint) -> bool {
        let (Some(offer), Some(record)) =
            (self.offers.get_mut(&peer), context.pairings.peers.get(&peer))
        else {
            return false;
        };
        let sharing = record.sharing.clone();
        for (&key, device) in &mut self.devices {
            if offer.slot_of(key).is_some() && !sharing.includes(&device.info.id) {
                offer.withdraw(&device.info.id);
                device.release(context, peer);
            }
        }
        let publication =
            offer.publish(&offered(&self.devices, &sharing, context.capabilities(peer)));
        match publication.too_large {
            Some(true) => context.report(Problem::ListTooLarge { peer }),
            Some(false) => context.report(Problem::ListFits { peer }),
            None => {}
        }
        offer.restart_repeats(context.now);
        send_list(context, peer, offer);
        for (&key, device) in &mut self.devices {
            let (now, reads_trailers) = (context.now, context.capabilities(peer).recovery);
            let send = |peer, frame: &Message| context.links.send(peer, frame);
            match offer.slot_of(key) {
                Some(slot) => device.stream.subscribe(now, (peer, slot), reads_trailers, send),
                None => device.stream.unsubscribe(peer),
            }
        }
        publication.out_of_slots
    }

    /// Takes an effect, a block of audio or a demand for one of the devices that `peer` gets.
    pub(super) fn handle_feedback(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        frame: &Opened,
    ) {
        let Message { kind, slot, payload, .. } = frame.message;
        let Some((offer, local)) = self.addressee(peer, slot) else { return };
        let device = &local.info;
        match kind {
            Kind::AUDIO => {
                let pcm = &payload[..payload.len() - payload.len() % AUDIO_FRAME_BYTES];
                if !pcm.is_empty() {
                    local.actuator.play_audio(pcm);
                    context.emit(Event::Audio { peer, device, pcm });
                }
            }
            Kind::SOURCE_DEMAND => {
                if let Some(demand) = Demand::decode(payload)
                    && local.demands.renew(context.now, peer, demand)
                {
                    context.emit(Event::Demand { peer, device, demand, on: true });
                }
            }
            _ => {
                if let Ok(effect) = Effect::decode(payload)
                    && offer.takes_effect(slot, effect.kind(), frame.sequence)
                {
                    let refreshes = context.capabilities(peer).force_refresh;
                    let orders = local.arbiter.handle(context.now, peer, refreshes, effect);
                    local.play(context, orders);
                }
            }
        }
    }

    pub(super) fn handle_sony_sum(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        frame: &Opened,
        sum: &[u8],
    ) {
        if let Some((offer, local)) = self.addressee(peer, frame.message.slot)
            && offer.takes_effect(frame.message.slot, kind::SONY_EFFECT, frame.sequence)
        {
            let orders = local.arbiter.handle_sony_sum(context.now, peer, sum.to_vec());
            local.play(context, orders);
        }
    }

    fn addressee(&mut self, peer: Fingerprint, slot: u8) -> Option<(&mut Offer, &mut Local)> {
        let offer = self.offers.get_mut(&peer)?;
        let local = self.devices.get_mut(&offer.device_at(slot)?)?;
        Some((offer, local))
    }

    /// Plays an effect for our own user, known as `ours`, or with none hands the device back.
    pub(super) fn play_own(
        &mut self,
        context: &mut Context,
        (ours, id): (Fingerprint, &str),
        effect: Option<&Effect>,
    ) -> Result<(), RequestError> {
        let device = self.devices.values_mut().find(|device| device.info.id == id);
        let device = device.ok_or(RequestError::NoSuchDevice)?;
        let orders = match effect {
            Some(effect) => device.arbiter.handle(context.now, ours, true, effect.clone()),
            None => device.arbiter.release(ours),
        };
        if orders.is_empty() && effect.is_some() {
            return Err(RequestError::Leased);
        }
        device.play(context, orders);
        Ok(())
    }

    /// Brings each device's listed rest up to date, and says whether any has changed.
    pub(super) fn poll_rests(&mut self, now: Instant) -> bool {
        let mut changed = false;
        for device in self.devices.values_mut() {
            if let Some(rest) = &mut device.rest {
                changed |= rest.tick(now, &mut device.info);
            }
        }
        changed
    }

    pub(super) fn tick(&mut self, context: &mut Context) {
        let now = context.now;
        for (&peer, offer) in &mut self.offers {
            if offer.poll_repeat(now) {
                send_list(context, peer, offer);
            }
        }
        for device in self.devices.values_mut() {
            device.stream.repeat_if_due(now, |peer, frame| context.links.send(peer, frame));
            let stops = device.arbiter.poll_lapses(now);
            device.play(context, stops);
            for (peer, demand) in device.demands.poll_lapses(now) {
                context.emit(Event::Demand { peer, device: &device.info, demand, on: false });
            }
        }
    }

    pub(super) fn status(&self) -> Vec<SharedDevice> {
        let status = |(&key, device): (&DeviceKey, &Local)| {
            let offers = self.offers.iter().filter(|(_, offer)| offer.slot_of(key).is_some());
            let consumers =
                offers.map(|(&peer, _)| (peer, device.arbiter.player_at(peer))).collect();
            SharedDevice {
                info: device.info.clone(),
                input: device.stream.state().clone(),
                playing: device.arbiter.playing(),
                consumers,
            }
        };
        self.devices.iter().map(status).collect()
    }

    pub(super) fn deadline(&self) -> Instant {
        let devices = self.devices.values().map(Local::deadline);
        devices.chain(self.offers.values().map(Offer::deadline)).min().unwrap_or(Instant::NEVER)
    }
}

impl Local {
    fn deadline(&self) -> Instant {
        let rest = self.rest.as_ref().map_or(Instant::NEVER, RestAnnouncer::deadline);
        self.stream.deadline().min(self.arbiter.deadline()).min(self.demands.deadline()).min(rest)
    }

    fn release(&mut self, context: &mut Context, peer: Fingerprint) {
        self.stream.unsubscribe(peer);
        let stops = self.arbiter.release(peer);
        self.play(context, stops);
    }

    fn play(&mut self, context: &mut Context, orders: Vec<(Fingerprint, Effect)>) {
        for (peer, effect) in &orders {
            self.actuator.apply(effect);
            context.emit(Event::Effect { peer: *peer, device: &self.info, effect });
        }
    }
}

fn offered<'a>(
    devices: &'a BTreeMap<DeviceKey, Local>,
    sharing: &Sharing,
    theirs: Capabilities,
) -> Vec<(DeviceKey, &'a DeviceInfo)> {
    let all = devices.iter().map(|(&key, device)| (key, &device.info));
    all.filter(|(_, info)| !theirs.owner_only && sharing.includes(&info.id)).collect()
}

fn send_list(context: &mut Context, peer: Fingerprint, offer: &mut Offer) {
    let (list, withdrawn) = offer.next_list();
    if !list.is_empty() {
        context.send(peer, Kind::DEVICE_LIST, 0, list);
    }
    if context.capabilities(peer).goodbye {
        for id in withdrawn {
            context.send(peer, Kind::PRIVATE, 0, &Private::Withdrawn(id.as_bytes()).encode());
        }
    }
}
