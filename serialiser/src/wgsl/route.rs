//! The way to a field: its names, its indices, and the statements that check and follow them.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::address::Address;
use super::fault::{FaultSite, Faults};
use super::push_line;

/// A statement on the way to a field.
#[derive(Clone, Debug)]
enum Statement {
    Plain(String),
    /// Raises a fault and returns if `fails`.
    Guard {
        fails: String,
        fault: FaultSite,
        index: String,
        limit: String,
    },
}

/// The way to a field.
#[derive(Clone, Debug)]
pub(super) struct Route {
    pub(super) name: String,
    /// How many arrays in a row have this name.
    rows: usize,
    /// As faults show it.
    pub(super) label: String,
    pub(super) path: Vec<usize>,
    pub(super) indices: usize,
    prelude: Vec<Rc<Statement>>,
}

impl Route {
    pub(super) fn root(name: &str) -> Self {
        let (path, prelude) = (Vec::new(), Vec::new());
        Self { name: name.into(), rows: 0, label: name.into(), path, indices: 0, prelude }
    }

    pub(super) fn member(&self, index: usize, name: &str) -> Self {
        let mut route = self.clone();
        route.name = format!("{}_{name}", self.name);
        route.label = format!("{}.{name}", self.label);
        route.rows = 0;
        route.path.push(index);
        route
    }

    /// The route to an element of an array of `len`, and the name of its index.
    pub(super) fn element(&self, len: &str) -> (Self, String) {
        let index = index_name(self.indices);
        let mut route = self.clone();
        route.guard(
            format!("{index} >= {len}"),
            FaultSite::OutOfRange(self.label.clone()),
            &index,
            len,
        );
        route.label.push_str("[]");
        route.rows += 1;
        route.indices += 1;
        route.path.push(0);
        (route, index)
    }

    pub(super) fn guard(&mut self, fails: String, fault: FaultSite, index: &str, limit: &str) {
        self.prelude.push(Rc::new(Statement::Guard {
            fails,
            fault,
            index: index.into(),
            limit: limit.into(),
        }));
    }

    fn statement(&mut self, text: String) {
        self.prelude.push(Rc::new(Statement::Plain(text)));
    }

    /// Binds `first + index * stride` to a new variable.
    pub(super) fn step(&mut self, first: &Address, index: &str, stride: usize) -> Address {
        let variable = match self.indices {
            1 => "at".into(),
            depth => format!("at{depth}"),
        };
        self.statement(format!("let {variable} = {} + {index} * {stride}u;", first.bytes()));
        first.stepped(stride, &variable)
    }

    /// The name of an array here, which must differ from that of the array whose element it is.
    pub(super) fn array_name(&self) -> String {
        format!("{}{}", self.name, "_row".repeat(self.rows))
    }

    /// This route, with all its statements left to a call of `open`, whose result is `holder`.
    pub(super) fn opened_by(&self, open: &str, holder: &str) -> Self {
        let arguments = (0..self.indices).map(index_name).collect::<Vec<_>>().join(", ");
        let mut route = Self { prelude: Vec::new(), ..self.clone() };
        route.statement(format!("let {holder} = {open}({arguments});"));
        route
    }

    pub(super) fn parameters(&self, more: &[String]) -> String {
        let indices = (0..self.indices).map(|depth| format!("{}: u32", index_name(depth)));
        indices.chain(more.iter().cloned()).collect::<Vec<_>>().join(", ")
    }

    /// The statements that lead to the field. `give_up` leaves the function after a fault.
    pub(super) fn prelude(&self, give_up: &str, faults: &mut Faults) -> String {
        let mut text = String::new();
        for statement in &self.prelude {
            match &**statement {
                Statement::Plain(statement) => push_line!(text, "    {statement}"),
                Statement::Guard { fails, fault, index, limit } => {
                    let raise = faults.raise(fault.clone(), index, limit);
                    push_line!(text, "    if {fails} {{\n        {raise}");
                    push_line!(text, "        {give_up}\n    }}");
                }
            }
        }
        text
    }
}

pub(super) fn index_name(depth: usize) -> String {
    ["i", "j", "k"].get(depth).map_or_else(|| format!("i{depth}"), |name| String::from(*name))
}
