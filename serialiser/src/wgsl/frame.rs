//! The code that follows length prefixes.
//!
//! A frame is the whole stream, or one variable-size element. Opening it fills a struct with the offset and
//! length of each part whose place depends on the data. The stream is opened once an invocation, and an
//! element on each access, which takes constant time. An offset of 0 stands for a part that is not there.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::address::Address;
use super::fault::FaultSite;
use super::names::Names;
use super::sites::{Location, Operation, Route, Sites, Subject};
use super::{Error, Window, push_line};
use crate::layout::{Alignment, Kind, NodeId};

/// The variable that holds the position once it is not a constant.
const AT: &str = "at";

pub(super) struct Frame {
    /// The variable that holds the struct.
    holder: String,
    /// The length of the name of the route that the frame starts at.
    prefix: usize,
    names: Names,
    entries: String,
    pub(super) code: String,
    indent: usize,
    pub(super) position: Address,
    /// Whether the parts so far are in a variant, and so may not be there.
    is_conditional: bool,
}

impl Frame {
    pub(super) fn new(holder: String, route: &Route, position: Address) -> Self {
        let (entries, code) = (String::new(), String::new());
        let prefix = route.name.len();
        Self {
            holder,
            prefix,
            names: Names::for_members(),
            entries,
            code,
            indent: 1,
            position,
            is_conditional: false,
        }
    }

    /// The struct's declaration, if it has any entry.
    pub(super) fn declaration(&self, name: &str) -> Option<String> {
        (!self.entries.is_empty()).then(|| format!("struct {name} {{\n{}}}\n", self.entries))
    }

    fn line(&mut self, text: &str) {
        push_line!(self.code, "{}{text}", "    ".repeat(self.indent));
    }

    /// Keeps `value` in a new entry, and returns the expression for it.
    fn entry(&mut self, route: &Route, suffix: &str, value: &str) -> String {
        let wanted = format!("{}{suffix}", route.name.get(self.prefix..).unwrap_or_default());
        let name = self.names.claim(match wanted.trim_start_matches('_') {
            "" => "start",
            wanted => wanted,
        });
        push_line!(self.entries, "    {name}: u32,");
        let entry = format!("{}.{name}", self.holder);
        self.line(&format!("{entry} = {value};"));
        entry
    }

    /// The position as accessors can name it.
    fn mark(&mut self, route: &Route, suffix: &str) -> Address {
        if self.position.base.is_none() {
            return self.position.clone();
        }
        let entry = self.entry(route, suffix, &self.position.bytes());
        self.position.held_in(&entry)
    }

    /// As `mark`, for a part with no length to guard it.
    fn mark_guarded(&mut self, route: &mut Route, suffix: &str) -> Address {
        if self.position.base.is_none() && !self.is_conditional {
            return self.position.clone();
        }
        let entry = self.entry(route, suffix, &self.position.bytes());
        route.guard(format!("{entry} == 0u"), FaultSite::Absent(route.label.clone()), "0u", "0u");
        self.position.held_in(&entry)
    }

    fn advance(&mut self, bytes: usize) {
        self.position = self.position.plus(bytes);
    }

    fn align(&mut self, align: Alignment) {
        match self.position.phase(align.get()) {
            Some(phase) => self.advance(align.padding(phase)),
            None => {
                self.line(&format!(
                    "{AT} = ({}) & ~{}u;",
                    self.position.plus(align.get() - 1).bytes(),
                    align.get() - 1
                ));
                self.position = Address::aligned(AT, align.get());
            }
        }
    }

    /// Moves past `count` elements.
    fn skip(&mut self, count: &str, stride: usize) {
        self.line(&format!("{AT} = {} + {count} * {stride}u;", self.position.bytes()));
        self.position = self.position.stepped(stride, AT);
    }

    /// Puts the position in its variable, where branches must agree on it.
    fn settle(&mut self) {
        if self.position.bytes() != AT {
            self.line(&format!("{AT} = {};", self.position.bytes()));
            self.position = self.position.held_in(AT);
        }
    }
}

impl Sites<'_> {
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
        let raise = self.library.raise_bad_tag(&route.label, &tag, route.indices);
        frame.line(&format!("    default: {{ {raise} {} }}", self.give_up(frame, route)));
        frame.line("}");
        (frame.position, frame.is_conditional) = (end.unwrap_or(start), was_conditional);
        Ok(())
    }

    fn give_up(&self, frame: &Frame, route: &Route) -> String {
        if route.indices == 0 { "return;".into() } else { format!("return {};", frame.holder) }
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
        let mut row =
            Frame::new(holder.clone(), &to_row, Address::aligned(AT, element_align.get()));
        let mut inside = Route { prelude: Vec::new(), ..to_row.clone() };
        inside.statement(format!("let {holder} = {open}({});", to_row.arguments()));
        self.value(&mut row, inside, id, Alignment::ONE, 0)?;

        let mut text = row
            .declaration(&offsets)
            .unwrap_or_else(|| format!("struct {offsets} {{\n    unused: u32,\n}}\n"));
        push_line!(text, "fn {open}({}) -> {offsets} {{", to_row.parameters(&[]));
        text.push_str(&to_row.prelude(&format!("return {offsets}();"), self.library));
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
