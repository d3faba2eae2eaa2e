//! Items, gold, and the order of slots.

use super::abilities::HEAL_AMOUNT;
use super::content::{GOLD_SPRITE, item};
use super::walking::is_on_map;
use super::{Result, SimulatedGame};
use crate::model::CommandFailure::{InvalidArguments, InvalidTarget, Rejected};
use crate::model::rules::Keyed;
use crate::model::*;

const INVENTORY_SLOTS: u8 = 59;
const MAX_OBJECTS: usize = 100;

pub(super) fn entry_in<T: Keyed + Clone>(entries: &Option<Vec<T>>, slot: u8) -> Option<T> {
    entries.iter().flatten().find(|entry| entry.key() == slot.into()).cloned()
}

/// Makes one batch of updates from `(slot, before, after)` entries.
pub(super) fn slot_updates<T>(
    change: CollectionChange,
    slots: Vec<(u8, Option<T>, Option<T>)>,
) -> impl Iterator<Item = Box<SlotUpdate<T>>> {
    let batch_count = slots.len().try_into().expect("a change touches two slots at most");
    (0..).zip(slots).map(move |(batch_index, (slot, before, after))| {
        Box::new(SlotUpdate {
            batch_index,
            batch_count,
            change,
            slot,
            entry: SlotEntries { before, after },
        })
    })
}

/// The updates that exchange two slots. `moved` gives an entry its new slot number.
fn swap_updates<T: Keyed + Clone>(
    entries: &Option<Vec<T>>,
    [from, to]: [u8; 2],
    moved: fn(T, u8) -> T,
    update: fn(Box<SlotUpdate<T>>) -> StateUpdate,
) -> Result<Vec<StateUpdate>> {
    if from == to || entry_in(entries, from).is_none() {
        return Err(InvalidArguments);
    }
    let change = |(slot, other)| {
        (slot, entry_in(entries, slot), entry_in(entries, other).map(|entry| moved(entry, slot)))
    };
    Ok(slot_updates(CollectionChange::Changed, [(from, to), (to, from)].map(change).into())
        .map(update)
        .collect())
}

impl SimulatedGame {
    pub(super) fn use_item(&mut self, slot: u8) -> Result {
        self.take_item(slot, 1)?;
        self.emit_action(ActionUpdate::ItemUsed { slot });
        self.heal(HEAL_AMOUNT, self.character().vitals.mana);
        Ok(())
    }

    pub(super) fn drop_item(&mut self, slot: u8, quantity: u32, target: &TransferTarget) -> Result {
        let position = self.tile_for(target)?;
        let sprite = self.take_item(slot, quantity)?;
        self.emit_action(ActionUpdate::ItemDropped { slot, quantity, position });
        self.put_on_ground(sprite, position);
        Ok(())
    }

    pub(super) fn give_item(&mut self, slot: u8, quantity: u32, target: &TransferTarget) -> Result {
        let object_id = self.recipient(target)?;
        self.take_item(slot, quantity)?;
        self.emit_action(ActionUpdate::ItemGiven { slot, quantity, object_id });
        Ok(())
    }

    pub(super) fn drop_gold(&mut self, amount: u32, target: &TransferTarget) -> Result {
        let position = self.tile_for(target)?;
        self.pay(amount)?;
        self.emit_action(ActionUpdate::GoldDropped { amount, position });
        self.put_on_ground(GOLD_SPRITE, position);
        Ok(())
    }

    pub(super) fn give_gold(&mut self, amount: u32, target: &TransferTarget) -> Result {
        let object_id = self.recipient(target)?;
        self.pay(amount)?;
        self.emit_action(ActionUpdate::GoldGiven { amount, object_id });
        Ok(())
    }

    pub(super) fn pick_up(&mut self, position: TilePosition) -> Result {
        let top = self.objects().filter(|it| it.position() == position).last().cloned();
        let Some(object @ WorldObject::Item { sprite, .. }) = top else {
            return Err(InvalidTarget);
        };
        let destination_slot = self.gain_item(sprite)?;
        self.emit_action(ActionUpdate::ItemPickedUp { destination_slot, position });
        self.emit(StateUpdate::Object { change: ObjectChange::Disappeared, object });
        Ok(())
    }

    pub(super) fn swap(&mut self, swap: &SlotSwap) -> Result {
        let CharacterSnapshot { inventory, spellbook, skillbook, .. } = self.character();
        let updates = match *swap {
            SlotSwap::Inventory { source, destination } => swap_updates(
                inventory,
                [source, destination],
                |entry, slot| InventoryItem { slot, ..entry },
                StateUpdate::Inventory,
            ),
            SlotSwap::Spellbook { source, destination } => swap_updates(
                spellbook,
                [source, destination],
                |entry, slot| Spell { slot, ..entry },
                StateUpdate::Spellbook,
            ),
            SlotSwap::Skillbook { .. } if !self.cooldowns.is_empty() => Err(Rejected),
            SlotSwap::Skillbook { source, destination } => swap_updates(
                skillbook,
                [source, destination],
                |entry, slot| Skill { slot, ..entry },
                StateUpdate::Skillbook,
            ),
        };
        for update in updates? {
            self.emit(update);
        }
        Ok(())
    }

    pub(super) fn pay(&mut self, amount: u32) -> Result {
        let gold = self
            .character()
            .gold
            .checked_sub(amount)
            .filter(|_| amount > 0)
            .ok_or(InvalidArguments)?;
        self.emit(StateUpdate::Status(StatusUpdate {
            gold: Some(gold),
            ..StatusUpdate::default()
        }));
        Ok(())
    }

    /// Adds one item to its stack, or to the first free slot. Returns the slot.
    pub(super) fn gain_item(&mut self, sprite: u16) -> Result<u8> {
        let inventory = &self.character().inventory;
        let stack = inventory.iter().flatten().find(|it| it.sprite == sprite).cloned();
        let free = (1..=INVENTORY_SLOTS).find(|&slot| entry_in(inventory, slot).is_none());
        let slot = stack.as_ref().map(|it| it.slot).or(free).ok_or(Rejected)?;
        let after = item(slot, sprite, stack.as_ref().map_or(1, |it| it.quantity + 1));
        self.change_item(CollectionChange::Added, (slot, stack, Some(after)));
        Ok(slot)
    }

    /// Removes `quantity` items from a slot, and returns their sprite.
    fn take_item(&mut self, slot: u8, quantity: u32) -> Result<u16> {
        let held = entry_in(&self.character().inventory, slot)
            .filter(|_| quantity > 0)
            .ok_or(InvalidArguments)?;
        let left = held.quantity.checked_sub(quantity).ok_or(InvalidArguments)?;
        let sprite = held.sprite;
        let after = (left > 0).then(|| item(slot, sprite, left));
        self.change_item(CollectionChange::Removed, (slot, Some(held), after));
        Ok(sprite)
    }

    fn change_item(
        &mut self,
        change: CollectionChange,
        slot: (u8, Option<InventoryItem>, Option<InventoryItem>),
    ) {
        for update in slot_updates(change, vec![slot]) {
            self.emit(StateUpdate::Inventory(update));
        }
    }

    fn put_on_ground(&mut self, sprite: u16, position @ TilePosition { x, y }: TilePosition) {
        self.last_id += 1;
        let below = self.objects().filter(|object| {
            object.position() == position && matches!(object, WorldObject::Item { .. })
        });
        let z_index = below.count().try_into().expect("there are few objects");
        let object = WorldObject::Item { id: self.last_id, x, y, sprite, dye_color: 0, z_index };
        self.emit(StateUpdate::Object { change: ObjectChange::Appeared, object });
    }

    fn tile_for(&self, target: &TransferTarget) -> Result<TilePosition> {
        match *target {
            _ if self.objects().count() >= MAX_OBJECTS => Err(Rejected),
            TransferTarget::Tile { position } if is_on_map(position) => Ok(position),
            _ => Err(InvalidTarget),
        }
    }

    fn recipient(&self, target: &TransferTarget) -> Result<u32> {
        let TransferTarget::Object { id } = *target else { return Err(InvalidTarget) };
        self.object(id).map(|_| id)
    }
}
