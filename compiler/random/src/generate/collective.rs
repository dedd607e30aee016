//! Collectives and local memory.

use super::types::{Int, Place};
use super::{Context, Generator, Spread};

const PARTS: [&str; 4] = ["WHOLE", "WHOLE", "INCLUSIVE", "EXCLUSIVE"];
const OPERATIONS: [&str; 4] = ["SUM", "SUM", "MIN", "MAX"];

impl Generator {
    /// `tile` changes only between two barriers, so any of it may be read anywhere.
    pub(super) fn local_memory(&mut self, group_size: u32) {
        let (ty, input) = (self.standard_type(), self.input(Spread::Item));
        self.line(format!(
            "{ty} *tile = LOCAL({ty}, {group_size}); tile[local_id()] = {input}; barrier<GROUP>();"
        ));
        self.places.extend([
            Place::read_only("tile", ty, Spread::Group).times(group_size),
            Place::read_only("lane()", Int::U32, Spread::Item),
            Place::read_only("sub_group_id()", Int::U32, Spread::SubGroup),
            Place::read_only("group_id()", Int::U32, Spread::Group),
        ]);
        if self.one_in(3) {
            let input = self.input(Spread::Item);
            self.line(format!("u64 &slot = LOCAL(u64, {group_size})[local_id()] = {input};"));
            self.places.push(Place::own("slot", Int::U64));
        }
    }

    pub(super) fn collective(&mut self, context: &Context) -> Option<()> {
        (self.has_collectives && context.flow < Spread::Item).then_some(())?;
        let is_group = context.flow == Spread::Group && self.random.bool();
        let (scope, shared) =
            if is_group { ("GROUP", Spread::Group) } else { ("SUB_GROUP", Spread::SubGroup) };
        let ty = self.standard_type();
        let mine = self.expression(Spread::Item, 1);
        let (call, spread) = match self.random.u32(..10) {
            0..3 if is_group => return self.write_tile(&mine),
            3 if is_group => return self.atomic(&mine),
            0 | 1 => {
                let from = self.value(Int::U32, Spread::Item);
                (format!("shuffle<{ty}>({mine}, {from})"), Spread::Item)
            }
            2 => (format!("ballot({})", self.condition(Spread::Item, 1)), shared),
            3 => return self.split_by_ballot(context, ";"),
            4 => {
                let (vote, condition) =
                    (self.pick(&["any", "all"]), self.condition(Spread::Item, 1));
                (format!("{vote}<{scope}>({condition})"), shared)
            }
            5 => {
                let from = self.value(Int::U32, shared);
                (format!("broadcast<{scope}, {ty}>({mine}, {from})"), shared)
            }
            _ => {
                let (part, operation) = (self.pick(&PARTS), self.pick(&OPERATIONS));
                let spread = if part == "WHOLE" { shared } else { Spread::Item };
                (format!("combine<{scope}, {part}, {operation}, {ty}>({mine})"), spread)
            }
        };
        let (target, _) = self.target(spread.max(context.flow))?;
        self.line(format!("{target} ^= {call};"));
        Some(())
    }

    /// SYCL's ballot group: some lanes do `otherwise`, and the rest sum a value among themselves.
    pub(super) fn split_by_ballot(&mut self, context: &Context, otherwise: &str) -> Option<()> {
        debug_assert!(context.flow < Spread::Item);
        let (condition, part) = (self.condition(Spread::Item, 1), self.pick(&PARTS));
        let (mine, (target, _)) = (self.value(Int::U32, Spread::Item), self.target(Spread::Item)?);
        self.line(format!(
            "{{ bool stays = {condition}; u32 voters = ballot(stays); \
             if (!stays) {otherwise} else {target} ^= sum_among<{part}>(voters, {mine}); }}"
        ));
        Some(())
    }

    fn write_tile(&mut self, mine: &str) -> Option<()> {
        let to = self.pick(&["local_id()", "group_size() - 1 - local_id()"]);
        let condition =
            if self.one_in(3) { self.condition(Spread::Item, 0) } else { "true".into() };
        self.line(format!(
            "{{ u64 mine = {mine}; bool writes = {condition}; \
             barrier<GROUP>(); if (writes) tile[{to}] = mine; barrier<GROUP>(); }}"
        ));
        Some(())
    }

    /// Its operations commute, so the order of the work-items cannot matter.
    fn atomic(&mut self, mine: &str) -> Option<()> {
        let ty = Int { bits: self.pick(&[32, 64]), is_signed: self.random.bool() };
        let (operation, condition) = (self.pick(&OPERATIONS), self.condition(Spread::Item, 0));
        let (target, _) = self.target(Spread::Group)?;
        self.line(format!(
            "{{ {ty} *cell = LOCAL({ty}, 1); if (local_id() == 0) *cell = 5; barrier<GROUP>(); \
             if ({condition}) update<{operation}, {ty}>(cell, {mine}); barrier<GROUP>(); \
             {target} ^= *cell; barrier<GROUP>(); }}"
        ));
        Some(())
    }
}
