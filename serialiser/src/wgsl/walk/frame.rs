//! The code that follows length prefixes.
//!
//! A frame is the whole stream, or one variable-size element. Opening it fills a struct with the offset and
//! length of each part whose place depends on the data. The stream is opened once an invocation, and an
//! element on each access, which takes constant time. An offset of 0 stands for a part that is not there.

use alloc::format;
use alloc::string::String;

use crate::layout::Alignment;
use crate::wgsl::address::Address;
use crate::wgsl::names::Names;
use crate::wgsl::route::Route;
use crate::wgsl::{FaultSite, push_line};

/// The variable that holds the position once it is not a constant.
pub(super) const AT: &str = "at";

pub(in crate::wgsl) struct Frame {
    /// The variable that holds the struct.
    pub(super) holder: String,
    /// The length of the name of the route that the frame starts at.
    prefix: usize,
    names: Names,
    entries: String,
    pub(in crate::wgsl) code: String,
    pub(super) indent: usize,
    pub(in crate::wgsl) position: Address,
    /// Whether the parts so far are in a variant, and so may not be there.
    pub(super) is_conditional: bool,
}

impl Frame {
    pub(super) fn new(holder: &str, route: &Route, position: Address) -> Self {
        let (entries, code) = (String::new(), String::new());
        let prefix = route.name.len();
        Self {
            holder: holder.into(),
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
    pub(in crate::wgsl) fn declaration(&self, name: &str) -> Option<String> {
        (!self.entries.is_empty()).then(|| format!("struct {name} {{\n{}}}\n", self.entries))
    }

    pub(super) fn line(&mut self, text: &str) {
        push_line!(self.code, "{}{text}", "    ".repeat(self.indent));
    }

    /// Keeps `value` in a new entry, and returns the expression for it.
    pub(super) fn entry(&mut self, route: &Route, suffix: &str, value: &str) -> String {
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
    pub(super) fn mark(&mut self, route: &Route, suffix: &str) -> Address {
        if self.position.base.is_none() {
            return self.position.clone();
        }
        let entry = self.entry(route, suffix, &self.position.bytes());
        self.position.held_in(&entry)
    }

    /// As `mark`, for a part with no length to guard it.
    pub(super) fn mark_guarded(&mut self, route: &mut Route, suffix: &str) -> Address {
        if self.position.base.is_none() && !self.is_conditional {
            return self.position.clone();
        }
        let entry = self.entry(route, suffix, &self.position.bytes());
        route.guard(format!("{entry} == 0u"), FaultSite::Absent(route.label.clone()), "0u", "0u");
        self.position.held_in(&entry)
    }

    pub(super) fn advance(&mut self, bytes: usize) {
        self.position = self.position.plus(bytes);
    }

    pub(super) fn align(&mut self, align: Alignment) {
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
    pub(super) fn skip(&mut self, count: &str, stride: usize) {
        self.line(&format!("{AT} = {} + {count} * {stride}u;", self.position.bytes()));
        self.position = self.position.stepped(stride, AT);
    }

    /// Puts the position in its variable, where branches must agree on it.
    pub(super) fn settle(&mut self) {
        if self.position.bytes() != AT {
            self.line(&format!("{AT} = {};", self.position.bytes()));
            self.position = self.position.held_in(AT);
        }
    }
}
