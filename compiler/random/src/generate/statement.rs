//! Assignments and control flow.

use std::ops::Range;

use super::types::{Int, Place};
use super::{Context, Exit, Function, Generator, Spread};

const DEEPEST: u32 = 3;

impl Context {
    /// Inside a branch on a value of `spread`.
    pub(super) fn nested(&self, spread: Spread) -> Self {
        Self { flow: self.flow.max(spread), exits: self.exits.clone(), depth: self.depth + 1 }
    }

    /// Where `exit` has a new meaning, for flows up to `flow`.
    pub(super) fn with_exit(mut self, exit: Exit, flow: Spread) -> Self {
        self.exits.retain(|(other, _)| *other != exit);
        self.exits.push((exit, flow));
        self
    }
}

impl Generator {
    pub(super) fn statements(&mut self, context: &Context, count: Range<u32>) {
        for _ in 0..self.random.u32(count) {
            // Each of these declines if it has nothing to work on.
            while self.statement(context).is_none() {}
        }
    }

    fn statement(&mut self, context: &Context) -> Option<()> {
        match self.random.u32(..24) {
            0..6 => self.assignment(context),
            6..12 => self.block(context),
            12..14 => self.exit(context),
            14 => self.copy_record(),
            15 | 16 => self.vector_operation(),
            17 => self.aim_pointer(),
            18 | 19 => self.call(context),
            _ => self.collective(context),
        }
    }

    /// A place that may be assigned in `flow`, to a value of at least `spread`.
    pub(super) fn target(&mut self, flow: Spread) -> Option<(String, Spread)> {
        let place = self.place(|place| place.is_writable && place.spread >= flow)?;
        Some((self.element(&place, Spread::Item), place.spread))
    }

    fn assignment(&mut self, context: &Context) -> Option<()> {
        let (target, spread) = self.target(context.flow)?;
        let (operator, value) =
            (self.pick(&["=", "^="]), self.expression(spread, 2 + self.size / 3));
        self.line(format!("{target} {operator} {value};"));
        Some(())
    }

    fn copy_record(&mut self) -> Option<()> {
        let (array, ty) = self.random.choice(&self.records)?.clone();
        let [to, from] = [(); 2].map(|()| format!("{array}[{}]", self.index(2, Spread::Item)));
        self.line(format!("{{ {ty} &a = {to}, &b = {from}, kept = a; a = b; b = kept; }}"));
        Some(())
    }

    fn vector_operation(&mut self) -> Option<()> {
        let (ty, length) = self.vectors?;
        let [a, b] = self.pick(&[["w0", "w1"], ["w1", "w0"]]);
        let convert =
            |value: &str, ty| format!("__builtin_convertvector({value}, vec<{ty}, {length}>)");
        let value = match self.random.u32(..7) {
            0 => format!("{a} {} {b}", self.pick(&["+", "-", "*", "^", "|"])),
            1 => format!("{a} {} ({b} % {})", self.pick(&["<<", ">>"]), ty.bits),
            2 => format!("{a} {} ({b} | 1)", self.pick(&["/", "%"])),
            3 => format!("{a} < {b} ? {a} + {} : {b}", self.value(ty, Spread::Item)),
            4 => {
                let lanes: String =
                    (0..length).map(|_| format!(", {}", self.random.u32(..2 * length))).collect();
                format!("__builtin_shufflevector({a}, {b}{lanes})")
            }
            5 => {
                let name = self.pick(&["min", "max", "sub_sat"]);
                format!("__builtin_elementwise_{name}({a}, {b})")
            }
            _ => convert(&format!("{} >> 3", convert(b, self.standard_type())), ty),
        };
        self.line(format!("{a} = {value};"));
        Some(())
    }

    fn aim_pointer(&mut self) -> Option<()> {
        let ty = self.pointee?;
        let [first, second] = [(); 2].map(|()| {
            let place = self.place(|place| place.is_addressable && place.ty == ty)?;
            Some(self.element(&place, Spread::Item))
        });
        let condition = self.condition(Spread::Item, 1);
        self.line(format!("p = {condition} ? &{} : &{};", first?, second?));
        Some(())
    }

    /// The result is assigned in a statement of its own, since the call may change any index.
    fn call(&mut self, context: &Context) -> Option<()> {
        let Function { name, flow, record } = self.random.choice(&self.functions)?.clone();
        (context.flow <= flow).then_some(())?;
        let argument = self.expression(Spread::Item, 1);
        let (target, arguments) = match record {
            Some(array) => {
                let [to, from] = [(); 2].map(|()| self.index(2, Spread::Item));
                (format!("{array}[{to}]"), format!("{argument}, {array}[{from}]"))
            }
            None => (self.target(Spread::Item)?.0, argument),
        };
        self.line(format!("{{ auto result = {name}({arguments}); {target} = result; }}"));
        Some(())
    }

    fn exit(&mut self, context: &Context) -> Option<()> {
        let open: Vec<_> = context.exits.iter().filter(|(_, flow)| context.flow <= *flow).collect();
        let (exit, flow) = self.random.choice(open)?;
        let mut condition = self.condition(*flow, 1);
        let statement = match exit {
            Exit::Break => "break;".into(),
            Exit::Continue => "continue;".into(),
            Exit::Goto(label) => format!("goto {label};"),
            Exit::ReturnFromFunction => format!("return {};", self.expression(Spread::Item, 1)),
            Exit::ReturnFromKernel => {
                // It is rare, or little of the kernel would run.
                condition += &format!(" && u32({}) % 3 == 0", self.input(*flow));
                format!(
                    "{{ out[2 * id] = mix(id, {}); return; }}",
                    self.expression(Spread::Item, 1)
                )
            }
        };
        self.line(format!("if ({condition}) {statement}"));
        Some(())
    }

    fn block(&mut self, context: &Context) -> Option<()> {
        (context.depth < DEEPEST).then_some(())?;
        self.blocks_left = self.blocks_left.checked_sub(1)?;
        let spread = self.spread_from(context.flow);
        // Without collectives the flow counts as divergent throughout, yet some branches are not.
        let test = if self.one_in(5) { Spread::Group } else { spread };
        let inner = context.nested(spread);
        match self.random.u32(..10) {
            0..3 => self.branch(&inner, test),
            3 => self.switch(inner, test),
            4 if spread == Spread::Item => self.loop_with_two_entries(&inner),
            _ => self.repeat(inner, test),
        }
        Some(())
    }

    fn branch(&mut self, inner: &Context, test: Spread) {
        let condition = self.condition(test, 1);
        self.open(format!("if ({condition}) {{"));
        self.statements(inner, 1..3);
        if self.random.bool() {
            self.next_part("} else {");
            self.statements(inner, 1..3);
        }
        self.close("}");
    }

    fn switch(&mut self, inner: Context, test: Spread) {
        let (flow, value) = (inner.flow, self.expression(test, 1));
        let inner = inner.with_exit(Exit::Break, flow);
        self.open(format!("switch (u8({value}) % 5) {{ case 0: {{"));
        self.statements(&inner, 1..2);
        for label in ["case 1: case 3", "default"] {
            let end = self.pick(&["", "break; "]);
            self.next_part(&format!("}} {end}{label}: {{"));
            self.statements(&inner, 1..2);
        }
        self.close("} }");
    }

    fn repeat(&mut self, inner: Context, test: Spread) {
        let (flow, counter, after) = (inner.flow, self.name("n"), self.name("after"));
        let ty = self.standard_type();
        let bound = format!("{ty}(u32({}) % {})", self.expression(test, 1), self.random.u32(3..7));
        let (head, tail) = match self.random.u32(..3) {
            0 => (
                format!("for ({ty} {counter} = 0; {counter} < {bound}; ++{counter})"),
                String::new(),
            ),
            1 => (
                format!("for ({ty} {counter} = {bound}; {counter} > 0; --{counter})"),
                String::new(),
            ),
            _ => (format!("{ty} {counter} = 0; do"), format!(" while (++{counter} < {bound});")),
        };
        self.open(format!("{{ {head} {{"));
        self.places.push(Place::read_only(counter, ty, flow));
        let inner = inner.with_exit(Exit::Break, flow).with_exit(Exit::Goto(after.clone()), flow);
        self.statements(&inner.clone().with_exit(Exit::Continue, flow), 1..3 + self.size / 3);
        if flow < Spread::Item && self.random.bool() {
            // Work-items may skip the rest of a trip alone, and meet again at the top.
            let tail = inner.with_exit(Exit::Continue, Spread::Item);
            if self.random.bool() {
                self.split_by_ballot(&tail, "continue;");
            }
            self.statements(&Context { flow: Spread::Item, ..tail }, 1..3);
        }
        self.places.pop();
        self.close(format!("}}{tail} }} {after}:;"));
    }

    fn loop_with_two_entries(&mut self, inner: &Context) {
        let [counter, top, middle] = ["n", "top", "middle"].map(|prefix| self.name(prefix));
        let (trips, condition) =
            (self.value(Int::U32, Spread::Item), self.condition(Spread::Item, 0));
        self.open(format!(
            "{{ u32 {counter} = {trips} % 4; if ({condition}) goto {middle}; {top}: {{"
        ));
        self.statements(inner, 1..2);
        self.next_part(&format!("}} {middle}: {{"));
        self.statements(inner, 1..2);
        self.close(format!("}} if ({counter}--) goto {top}; }}"));
    }

    fn next_part(&mut self, text: &str) {
        self.close(text);
        self.indent += 1;
    }
}
