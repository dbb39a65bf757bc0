//! The sites in a value of variable size, and the code that finds where they are.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::Walk;
use super::frame::{AT, Frame};
use crate::layout::{Alignment, Kind, NodeId};
use crate::wgsl::address::Address;
use crate::wgsl::route::Route;
use crate::wgsl::sites::{Location, Subject};
use crate::wgsl::{Error, FaultSite, Operation, Window, push_line};

impl Walk<'_> {
    /// Adds any value at the frame's position, and moves past it. `size` is what a fixed-size one takes up.
    pub(super) fn value(
        &mut self,
        frame: &mut Frame,
        mut route: Route,
        id: NodeId,
        align: Alignment,
        size: usize,
    ) -> Result<(), Error> {
        let node = &self.layout[id];
        self.budget.spend(4 * route.label.len())?;
        if node.extent.is_fixed {
            frame.align(align.max(node.extent.align));
            if !node.extent.is_void() {
                let address = frame.mark_guarded(&mut route, "");
                self.record(route, id, &Location::Whole(address))?;
            }
            frame.advance(size);
            return Ok(());
        }
        if node.kind.is_counted() {
            return self.array(frame, &Rc::new(route), id, align);
        }
        frame.align(align);
        match node.extent.tag() {
            Some(tag) => self.variants(frame, &route, id, Alignment::of(tag.size())),
            None => self.in_turn(frame, &route, id),
        }
    }

    fn in_turn(&mut self, frame: &mut Frame, route: &Route, id: NodeId) -> Result<(), Error> {
        self.layout[id].members.iter().enumerate().try_for_each(|(index, field)| {
            self.value(
                frame,
                route.member(index, &field.name),
                field.node,
                field.placement.align,
                field.placement.size,
            )
        })
    }

    fn variants(
        &mut self,
        frame: &mut Frame,
        route: &Route,
        id: NodeId,
        tag_size: Alignment,
    ) -> Result<(), Error> {
        frame.align(tag_size);
        let mut to_tag = route.clone();
        let address = frame.mark_guarded(&mut to_tag, "_tag");
        let subject = Subject::Value(id, Location::Whole(address));
        self.add(&format!("{}_tag", route.name), Operation::Tag, &Rc::new(to_tag), subject)?;

        frame.line(&format!("switch {} {{", self.tag(id, &frame.position)));
        let (start, was_conditional) = (frame.position.plus(tag_size.get()), frame.is_conditional);
        let mut end: Option<Address> = None;
        frame.is_conditional = true;
        for (index, variant) in self.layout[id].members.iter().enumerate() {
            frame.line(&format!("    case {}: {{", self.types.of(id).variants[index]));
            frame.indent += 2;
            frame.position = start.clone();
            self.in_turn(frame, &route.member(index, &variant.name), variant.node)?;
            frame.settle();
            end = Some(end.as_ref().unwrap_or(&frame.position).or(&frame.position, AT));
            frame.indent -= 2;
            frame.line("    }");
        }
        // Nothing after an unknown tag can be found, so it is all left absent.
        let tag = self.tag(id, &start.plus(tag_size.get().wrapping_neg()));
        let raise = self.library.faults.raise_bad_tag(&route.label, &tag, route.indices);
        let result = if route.indices == 0 { "".into() } else { format!(" {}", frame.holder) };
        frame.line(&format!("    default: {{ {raise} return{result}; }}"));
        frame.line("}");
        (frame.position, frame.is_conditional) = (end.unwrap_or(start), was_conditional);
        Ok(())
    }

    fn array(
        &mut self,
        frame: &mut Frame,
        route: &Rc<Route>,
        id: NodeId,
        align: Alignment,
    ) -> Result<(), Error> {
        let node = &self.layout[id];
        let (element_id, element) = (node.members[0].node, self.layout.element(node).extent);
        let name = route.array_name();
        frame.align(Alignment::WORD);
        let count_address = (node.kind == Kind::Append).then(|| frame.mark(route, "_count"));
        if count_address.is_some() {
            frame.advance(4);
        }
        let slots = format!("{}({})", self.load_word, frame.position.bytes());
        let slots =
            frame.entry(route, if count_address.is_some() { "_capacity" } else { "_len" }, &slots);
        frame.advance(4);
        // An append array's count changes while shaders run, and passes its capacity for a moment when full.
        let len = count_address.as_ref().map_or_else(
            || slots.clone(),
            |count| format!("min({}({}), {slots})", self.load_word, count.bytes()),
        );
        self.add(&format!("{name}_len"), Operation::Len, route, Subject::Number(len.clone()))?;

        if !element.is_fixed {
            return self.rows(frame, route, element_id, align, &len);
        }
        let (mut to_element, index) = route.element(&len);
        if node.kind == Kind::Columns {
            frame.align(align);
            let mut columns = Vec::new();
            for field in &self.layout[element_id].members {
                let extent = self.layout[field.node].extent;
                frame.align(extent.column_align());
                columns.push((frame.mark(route, &format!("_{}", field.name)), extent.stride()));
                frame.skip(&slots, extent.stride());
            }
            return self.record(to_element, element_id, &Location::Split(columns.into(), index));
        }
        frame.align(align.max(element.align));
        let first = frame.mark(route, "");
        frame.skip(&slots, element.stride());
        if let Some(count) = count_address {
            self.add(
                &format!("{name}_capacity"),
                Operation::Capacity,
                route,
                Subject::Number(slots.clone()),
            )?;
            if self.types.is_whole(self.layout, element_id) {
                self.add(
                    &format!("{name}_push"),
                    Operation::Push,
                    route,
                    Subject::Append(element_id, count, first.clone(), slots),
                )?;
            }
        }
        let address = to_element.step(&first, &index, element.stride());
        self.record(to_element, element_id, &Location::Whole(address))
    }

    /// Adds the elements of the outermost array, of which only a window is bound.
    pub(super) fn window(
        &mut self,
        frame: &mut Frame,
        route: Route,
        Window { start, end, len }: Window<'_>,
    ) -> Result<(), Error> {
        let (route, id) = (Rc::new(route), self.layout.root().members[0].node);
        let element = self.layout[id].extent;
        self.add(
            &format!("{}_len", route.name),
            Operation::Len,
            &route,
            Subject::Number(len.into()),
        )?;
        frame.align(Alignment::WORD);
        frame.advance(4);
        frame.align(element.align);
        let (mut to_element, index) = route.element(len);
        let message =
            format!("`{}` is bound in windows, and an item reached outside its own", route.label);
        let is_outside = format!("{index} < {start} || {index} >= {end}");
        to_element.guard(is_outside, FaultSite::Custom(message), &index, end);
        let address =
            to_element.step(&frame.position, &format!("({index} - {start})"), element.stride());
        self.record(to_element, id, &Location::Whole(address))
    }

    /// Adds an array of variable-size elements, and the function that opens one.
    fn rows(
        &mut self,
        frame: &mut Frame,
        route: &Route,
        id: NodeId,
        align: Alignment,
        len: &str,
    ) -> Result<(), Error> {
        let element_align = self.layout[id].extent.align;
        // The count comes just before the table, so "the end before element 0" can be read, and is 0 if empty.
        frame.advance(4usize.wrapping_neg());
        let table = frame.mark(route, "_ends");
        frame.skip(len, 4);
        frame.advance(4);
        frame.align(align.max(element_align));
        let first = frame.mark(route, "");
        let end_before =
            |index: &str| format!("{}({} + {index} * 4u)", self.load_word, table.bytes());
        frame.line(&format!("{AT} = {} + {};", frame.position.bytes(), end_before(len)));
        frame.position = Address::aligned(AT, 1);

        let (to_row, index) = route.element(len);
        let mask = element_align.get() - 1;
        let start = format!(
            "{} + select(0u, ({} + {mask}u) & ~{mask}u, {index} > 0u)",
            first.bytes(),
            end_before(&index)
        );
        let name = route.array_name();
        let (open, offsets) = (
            self.library.names.claim(&format!("{name}_open_element")),
            self.library.names.claim(&format!("{name}_Element")),
        );
        let holder = format!("row{}", to_row.indices);
        let mut row = Frame::new(&holder, &to_row, Address::aligned(AT, element_align.get()));
        self.value(&mut row, to_row.opened_by(&open, &holder), id, Alignment::ONE, 0)?;

        let mut text = row
            .declaration(&offsets)
            .unwrap_or_else(|| format!("struct {offsets} {{\n    unused: u32,\n}}\n"));
        push_line!(text, "fn {open}({}) -> {offsets} {{", to_row.parameters(&[]));
        text.push_str(&to_row.prelude(&format!("return {offsets}();"), &mut self.library.faults));
        push_line!(
            text,
            "    var {holder}: {offsets};\n    var {AT} = {start};\n{}    return {holder};\n}}",
            row.code
        );
        self.budget.spend(text.len())?;
        self.library.add(text);
        Ok(())
    }
}
