//! Items, gold, and the order of slots.

use super::abilities::HEALED;
use super::scenery::{GOLD_SPRITE, item};
use super::walking::is_on_map;
use super::{Attempt, Village};
use crate::model::CommandFailure::{InvalidArguments, InvalidTarget, Rejected};
use crate::model::rules::Keyed;
use crate::model::*;

const INVENTORY_SLOTS: u8 = 59;
const MAX_OBJECTS: usize = 100;

pub(super) fn entry_in<T: Keyed + Clone>(entries: &Option<Vec<T>>, slot: u8) -> Option<T> {
    entries.iter().flatten().find(|it| it.key() == slot.into()).cloned()
}

/// One batch, from each slot with what it held and what it holds.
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

fn swapped<T: Keyed + Clone>(
    entries: &Option<Vec<T>>,
    [from, to]: [u8; 2],
    moved: fn(T, u8) -> T,
    update: fn(Box<SlotUpdate<T>>) -> StateUpdate,
) -> Attempt<Vec<StateUpdate>> {
    entry_in(entries, from).filter(|_| from != to).ok_or(InvalidArguments)?;
    let change = |(slot, other)| {
        (slot, entry_in(entries, slot), entry_in(entries, other).map(|it| moved(it, slot)))
    };
    Ok(slot_updates(CollectionChange::Changed, [(from, to), (to, from)].map(change).into())
        .map(update)
        .collect())
}

impl Village {
    pub(super) fn use_item(&mut self, slot: u8) -> Attempt {
        self.take_item(slot, 1)?;
        self.act(ActionUpdate::ItemUsed { slot });
        self.heal(HEALED, self.character().vitals.mana);
        Ok(())
    }

    pub(super) fn drop_item(
        &mut self,
        slot: u8,
        quantity: u32,
        target: &TransferTarget,
    ) -> Attempt {
        let position = self.tile_for(target)?;
        let sprite = self.take_item(slot, quantity)?;
        self.act(ActionUpdate::ItemDropped { slot, quantity, position });
        self.lay_down(sprite, position);
        Ok(())
    }

    pub(super) fn give_item(
        &mut self,
        slot: u8,
        quantity: u32,
        target: &TransferTarget,
    ) -> Attempt {
        let object_id = self.recipient(target)?;
        self.take_item(slot, quantity)
            .map(|_| self.act(ActionUpdate::ItemGiven { slot, quantity, object_id }))
    }

    pub(super) fn drop_gold(&mut self, amount: u32, target: &TransferTarget) -> Attempt {
        let position = self.tile_for(target)?;
        self.pay(amount)?;
        self.act(ActionUpdate::GoldDropped { amount, position });
        self.lay_down(GOLD_SPRITE, position);
        Ok(())
    }

    pub(super) fn give_gold(&mut self, amount: u32, target: &TransferTarget) -> Attempt {
        let object_id = self.recipient(target)?;
        self.pay(amount).map(|()| self.act(ActionUpdate::GoldGiven { amount, object_id }))
    }

    pub(super) fn pick_up(&mut self, position: TilePosition) -> Attempt {
        let top = self.objects().filter(|it| it.position() == position).last().cloned();
        let Some(object @ WorldObject::Item { sprite, .. }) = top else {
            return Err(InvalidTarget);
        };
        let destination_slot = self.gain_item(sprite)?;
        self.act(ActionUpdate::ItemPickedUp { destination_slot, position });
        self.emit(StateUpdate::Object { change: ObjectChange::Disappeared, object });
        Ok(())
    }

    pub(super) fn swap(&mut self, swap: &SlotSwap) -> Attempt {
        let CharacterSnapshot { inventory, spellbook, skillbook, .. } = self.character();
        let updates = match *swap {
            SlotSwap::Inventory { source, destination } => swapped(
                inventory,
                [source, destination],
                |it, slot| InventoryItem { slot, ..it },
                StateUpdate::Inventory,
            ),
            SlotSwap::Spellbook { source, destination } => swapped(
                spellbook,
                [source, destination],
                |it, slot| Spell { slot, ..it },
                StateUpdate::Spellbook,
            ),
            SlotSwap::Skillbook { .. } if !self.resting.is_empty() => Err(Rejected),
            SlotSwap::Skillbook { source, destination } => swapped(
                skillbook,
                [source, destination],
                |it, slot| Skill { slot, ..it },
                StateUpdate::Skillbook,
            ),
        };
        updates.map(|updates| updates.into_iter().for_each(|update| self.emit(update)))
    }

    pub(super) fn pay(&mut self, amount: u32) -> Attempt {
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

    /// Adds one to its stack, or to the first free slot, and says which.
    pub(super) fn gain_item(&mut self, sprite: u16) -> Attempt<u8> {
        let inventory = &self.character().inventory;
        let stack = inventory.iter().flatten().find(|it| it.sprite == sprite).cloned();
        let free = (1..=INVENTORY_SLOTS).find(|&slot| entry_in(inventory, slot).is_none());
        let slot = stack.as_ref().map(|it| it.slot).or(free).ok_or(Rejected)?;
        let after = item(slot, sprite, stack.as_ref().map_or(1, |it| it.quantity + 1));
        self.change_item(CollectionChange::Added, (slot, stack, Some(after)));
        Ok(slot)
    }

    /// Returns the item's sprite.
    fn take_item(&mut self, slot: u8, quantity: u32) -> Attempt<u16> {
        let held = entry_in(&self.character().inventory, slot)
            .filter(|_| quantity > 0)
            .ok_or(InvalidArguments)?;
        let (left, sprite) =
            (held.quantity.checked_sub(quantity).ok_or(InvalidArguments)?, held.sprite);
        let after = (left > 0).then(|| item(slot, sprite, left));
        self.change_item(CollectionChange::Removed, (slot, Some(held), after));
        Ok(sprite)
    }

    fn change_item(
        &mut self,
        change: CollectionChange,
        slot: (u8, Option<InventoryItem>, Option<InventoryItem>),
    ) {
        slot_updates(change, vec![slot])
            .for_each(|update| self.emit(StateUpdate::Inventory(update)));
    }

    fn lay_down(&mut self, sprite: u16, position @ TilePosition { x, y }: TilePosition) {
        self.last_id += 1;
        let below = self
            .objects()
            .filter(|it| it.position() == position && matches!(it, WorldObject::Item { .. }));
        let z_index = below.count().try_into().expect("the village has few objects");
        let object = WorldObject::Item { id: self.last_id, x, y, sprite, dye_color: 0, z_index };
        self.emit(StateUpdate::Object { change: ObjectChange::Appeared, object });
    }

    fn tile_for(&self, target: &TransferTarget) -> Attempt<TilePosition> {
        match *target {
            _ if self.objects().count() >= MAX_OBJECTS => Err(Rejected),
            TransferTarget::Tile { position } if is_on_map(position) => Ok(position),
            _ => Err(InvalidTarget),
        }
    }

    fn recipient(&self, target: &TransferTarget) -> Attempt<u32> {
        let TransferTarget::Object { id } = *target else { return Err(InvalidTarget) };
        self.object(id).map(|_| id)
    }
}
