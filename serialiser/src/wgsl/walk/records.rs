//! The sites in a value of fixed size.

use alloc::format;
use alloc::rc::Rc;

use super::Walk;
use crate::layout::{Kind, NodeId};
use crate::wgsl::address::Address;
use crate::wgsl::route::Route;
use crate::wgsl::sites::{ATOMICS, Location, Subject};
use crate::wgsl::{Error, FaultSite, Operation};

impl Walk<'_> {
    /// A fixed-size value and all its parts.
    pub(super) fn record(
        &mut self,
        route: Route,
        id: NodeId,
        location: &Location,
    ) -> Result<(), Error> {
        let (node, route) = (&self.layout[id], Rc::new(route));
        self.budget.spend(route.label.len())?;
        if node.extent.is_void() {
            return Ok(());
        }
        let subject = Subject::Value(id, location.clone());
        let is_whole = self.types.is_whole(self.layout, id);
        if is_whole {
            self.add(&route.name, Operation::Get, &route, subject.clone())?;
            self.add(&format!("{}_set", route.name), Operation::Set, &route, subject.clone())?;
        }
        match (node.kind, location) {
            (Kind::Atomic, _) => ATOMICS.iter().try_for_each(|(suffix, _)| {
                self.add(
                    &format!("{}_{suffix}", route.name),
                    Operation::Atomic(suffix),
                    &route,
                    subject.clone(),
                )
            }),
            (Kind::Struct, _) => self.fields(&route, id, location),
            (Kind::FixedArray(len), Location::Whole(first)) => {
                let (mut element, index) = route.element(&format!("{len}u"));
                element.name.push_str("_at");
                let address =
                    element.step(first, &index, self.layout.element(node).extent.stride());
                self.record(element, node.members[0].node, &Location::Whole(address))
            }
            (Kind::Enum(_), Location::Whole(address)) => {
                self.add(&format!("{}_tag", route.name), Operation::Tag, &route, subject.clone())?;
                if is_whole { Ok(()) } else { self.large_enum(&route, id, address) }
            }
            _ => Ok(()),
        }
    }

    fn fields(&mut self, route: &Route, id: NodeId, location: &Location) -> Result<(), Error> {
        for (index, field) in self.layout[id].members.iter().enumerate() {
            let mut member = route.member(index, &field.name);
            let address = match location {
                Location::Whole(address) => address.plus(field.placement.offset),
                Location::Split(columns, row) => {
                    member.step(&columns[index].0, row, columns[index].1)
                }
            };
            self.record(member, field.node, &Location::Whole(address))?;
        }
        Ok(())
    }

    fn large_enum(
        &mut self,
        route: &Rc<Route>,
        id: NodeId,
        address: &Address,
    ) -> Result<(), Error> {
        let subject = Subject::Value(id, Location::Whole(address.clone()));
        self.add(&format!("{}_tag_set", route.name), Operation::SetTag, route, subject)?;
        let tag = self.tag(id, address);
        for (index, variant) in self.layout[id].members.iter().enumerate() {
            let mut member = route.member(index, &variant.name);
            let fails = format!("{tag} != {}", self.types.of(id).variants[index]);
            member.guard(fails, FaultSite::Absent(member.label.clone()), "0u", "0u");
            self.fields(
                &member,
                variant.node,
                &Location::Whole(address.plus(variant.placement.offset)),
            )?;
        }
        Ok(())
    }
}
