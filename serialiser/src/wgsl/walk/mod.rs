//! Goes through a layout in the order of its stream, and finds every site.

mod frame;
mod records;
mod streams;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

pub(super) use frame::Frame;

use super::address::Address;
use super::budget::Budget;
use super::library::Library;
use super::route::Route;
use super::sites::{Site, Subject};
use super::types::Types;
use super::{Binding, Error, Operation, scalars};
use crate::layout::{Alignment, Layout, NodeId, Scalar};

pub(super) struct Walk<'a> {
    layout: &'a Layout,
    types: &'a Types,
    /// The function that loads the word at a byte address.
    load_word: &'a str,
    library: &'a mut Library,
    budget: &'a mut Budget,
    found: Vec<Site>,
    /// Each name wanted so far, with its site's place in `found` while no other wants it.
    sole_holders: BTreeMap<String, Option<usize>>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        layout: &'a Layout,
        types: &'a Types,
        load_word: &'a str,
        library: &'a mut Library,
        budget: &'a mut Budget,
    ) -> Self {
        let (found, sole_holders) = (Vec::new(), BTreeMap::new());
        Self { layout, types, load_word, library, budget, found, sole_holders }
    }

    /// Every site of the binding, and the frame that opens it into the variable `holder`.
    pub(super) fn run(
        mut self,
        binding: &Binding<'_>,
        holder: &str,
    ) -> Result<(Vec<Site>, Frame), Error> {
        let (layout, route) = (self.layout, Route::root(binding.name));
        let mut frame = Frame::new(holder, &route, Address::constant(layout.lead_in()));
        let size = layout.root().extent.size;
        match binding.window {
            Some(window) => self.window(&mut frame, route, window)?,
            None => self.value(&mut frame, route, layout.root_id(), Alignment::ONE, size)?,
        }
        Ok((self.found, frame))
    }

    fn add(
        &mut self,
        name: &str,
        operation: Operation,
        route: &Rc<Route>,
        subject: Subject,
    ) -> Result<(), Error> {
        self.budget.spend(name.len() + size_of::<Site>())?;
        let writes = !matches!(
            operation,
            Operation::Get | Operation::Len | Operation::Capacity | Operation::Tag
        );
        // Names are claimed either way, so that making a binding writable renames nothing.
        let claimed = self.library.names.claim(name);
        let place = (self.types.is_writable || !writes).then_some(self.found.len());
        // Neither site keeps a name that could mean both, such as `cells_len` for a field and a length.
        match self.sole_holders.get_mut(name).map(Option::take) {
            Some(Some(first)) => {
                self.found[first].name = self.library.names.claim(&format!("{name}_1"))
            }
            Some(None) => {}
            None => _ = self.sole_holders.insert(name.into(), place),
        }
        if place.is_some() {
            self.found.push(Site { name: claimed, operation, route: route.clone(), subject });
        }
        Ok(())
    }

    /// An expression for an enum's tag that works with any word type.
    fn tag(&self, id: NodeId, address: &Address) -> String {
        let word = |offset| format!("{}({})", self.load_word, address.plus(offset).bytes());
        match (&self.types.of(id).wide_tag, self.layout[id].extent.tag().unwrap_or(Scalar::U32)) {
            (Some((from_words, _)), _) => format!("{from_words}(vec2u({}, {}))", word(0), word(4)),
            (None, tag) => scalars::decode(
                tag,
                &format!("({} >> ((({}) & 3u) * 8u))", word(0), address.bytes()),
            ),
        }
    }
}
