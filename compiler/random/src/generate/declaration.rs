//! What a kernel declares before its first statement.

use super::types::{Int, Place};
use super::{Context, Exit, Function, Generator, Spread};

type Declare = fn(&mut Generator);

/// A struct or union, as its declaration's text.
struct Record {
    members: String,
    initialiser: String,
    fields: Vec<Place>,
}

impl Generator {
    pub(super) fn declarations(&mut self, group_size: u32) {
        self.line("const u32 id = global_id();");
        self.places.push(Place::read_only("id", Int::U32, Spread::Item));
        self.places.push(Place::own("out[2 * id + 1]", Int::U64));
        self.variable(Int::U32, Spread::Group);
        for _ in 0..self.random.u32(2..3 + self.size / 2) {
            let ty = self.any_type();
            self.variable(ty, Spread::Item);
        }
        if self.has_collectives {
            self.variable(Int::U32, Spread::SubGroup);
            self.local_memory(group_size);
        }
        let optional: [(u32, Declare); 7] = [
            (3, Self::structure),
            (4, Self::union),
            (5, Self::array),
            (5, Self::table),
            (5, Self::vectors),
            (4, Self::pointer),
            (4, Self::function),
        ];
        for (rarity, declare) in optional {
            if self.random.u32(..2 * rarity) < self.size.min(2) {
                declare(self);
            }
        }
    }

    fn variable(&mut self, ty: Int, spread: Spread) {
        let (name, input) = (self.name("v"), self.input(spread));
        self.line(format!("{ty} {name} = {input};"));
        let is_addressable = spread == Spread::Item;
        self.places.push(Place { spread, is_addressable, ..Place::own(name, ty) });
    }

    fn constants(&mut self, ty: Int, count: u32) -> String {
        let values: Vec<_> = (0..count).map(|_| format!("{ty}({})", self.constant())).collect();
        format!("{{{}}}", values.join(", "))
    }

    fn array(&mut self) {
        let (name, ty, length) = (self.name("array"), self.any_type(), self.random.u32(2..7));
        let values = self.constants(ty, length);
        self.line(format!("{ty} {name}[{length}] = {values};"));
        self.places.push(Place::own(name, ty).times(length));
    }

    fn table(&mut self) {
        let (name, ty, length) = (self.name("table"), self.any_type(), self.random.u32(3..9));
        let values = self.constants(ty, length);
        self.line(format!("static const {ty} {name}[{length}] = {values};"));
        self.places.push(Place::read_only(name, ty, Spread::Group).times(length));
    }

    fn structure(&mut self) {
        let is_packed = self.one_in(3);
        let mut record = self.fields(true);
        if is_packed {
            record.fields = record.fields.into_iter().map(Place::unaddressable).collect();
        }
        self.record(if is_packed { "struct [[gnu::packed]]" } else { "struct" }, record);
    }

    fn fields(&mut self, may_nest: bool) -> Record {
        let (mut members, mut values, mut fields) = (String::new(), Vec::new(), Vec::new());
        // Bit-fields may share one integer, and we take none of over 64 bits.
        let mut bits_left = 64;
        for _ in 0..self.random.u32(2..4) {
            let (name, ty) = (self.name("f"), self.standard_type());
            let (field, value) = (Place::own(&name, ty), format!("{ty}({})", self.constant()));
            match self.random.u32(..6) {
                0 if may_nest => {
                    let inner = self.fields(false);
                    members += &format!("struct {{ {}}} {name}; ", inner.members);
                    values.push(inner.initialiser);
                    fields.extend(inner.fields.iter().map(|it| it.within(&name, &[])));
                }
                1 => {
                    members += &format!("{ty} {name}[3]; ");
                    values.push(self.constants(ty, 3));
                    fields.push(field.times(3));
                }
                2 | 3 if bits_left > 2 => {
                    let bits = self.random.u32(2..ty.bits.min(bits_left));
                    bits_left -= bits;
                    members += &format!("{ty} {name} : {bits}; ");
                    values.push(value);
                    fields.push(field.unaddressable());
                }
                _ => {
                    members += &format!("{ty} {name}; ");
                    values.push(value);
                    fields.push(field);
                }
            }
        }
        Record { members, initialiser: format!("{{{}}}", values.join(", ")), fields }
    }

    /// Its members cover the same 64 bits with no padding, so each may be read after any other.
    fn union(&mut self) {
        let part = Int { bits: self.pick(&[8, 16, 32]), is_signed: self.random.bool() };
        let (parts, low) = (64 / part.bits, self.random.u32(2..62));
        let high = Int { bits: 64, is_signed: true };
        let members = format!(
            "u64 whole; {part} parts[{parts}]; struct {{ u64 low : {low}; i64 high : {}; }}; ",
            64 - low
        );
        let fields = [
            Place::own("whole", Int::U64),
            Place::own("parts", part).times(parts),
            Place::own("low", Int::U64),
            Place::own("high", high),
        ];
        let initialiser = format!("{{{}}}", self.input(Spread::Item));
        let fields = fields.map(Place::unaddressable).into();
        self.record("union", Record { members, initialiser, fields });
    }

    fn record(&mut self, keyword: &str, Record { members, initialiser, fields }: Record) {
        let (ty, name) = (self.name("Record"), self.name("r"));
        self.line(format!("{keyword} {ty} {{ {members}}};"));
        let second = if self.random.bool() { "{}" } else { &initialiser };
        self.line(format!("{ty} {name}[2] = {{{initialiser}, {second}}};"));
        self.places.extend(fields.iter().map(|it| it.within(&format!("{name}[#]"), &[2])));
        self.records.push((name, ty));
    }

    fn vectors(&mut self) {
        let (ty, length) = (Int::unsigned(self.standard_type().bits), self.pick(&[2, 3, 4, 4, 8]));
        let (input, values) = (self.input(Spread::Item), self.constants(ty, length));
        self.line(format!("vec<{ty}, {length}> w0 = {ty}({input}), w1 = {values};"));
        self.places.extend(["w0", "w1"].map(|it| Place::own(it, ty).unaddressable().times(length)));
        self.vectors = Some((ty, length));
    }

    /// It may come to point into private, local or global memory.
    fn pointer(&mut self) {
        let Some(target) = self.place(|place| place.is_addressable) else { return };
        let element = self.element(&target, Spread::Item);
        self.line(format!("{} *p = &{element};", target.ty));
        self.places.push(Place::own("(*p)", target.ty));
        self.pointee = Some(target.ty);
    }

    fn function(&mut self) {
        let (name, ty) = (self.name("function"), self.any_type());
        let flow =
            if self.has_collectives { self.spread_from(Spread::Group) } else { Spread::Item };
        let record = self.random.choice(&self.records).cloned();
        let outer = self.places.len();
        self.places.push(Place::own("argument", ty).unaddressable());
        let mut context = Context { flow, exits: Vec::new(), depth: 1 };
        let start = format!("auto {name} = [&]({ty} argument");
        if let Some((array, record)) = &record {
            self.open(format!("{start}, {record} copy) __attribute__((noinline)) {{"));
            let field_of_copy = |place: &Place| {
                let path = format!("copy{}", place.path.strip_prefix(&format!("{array}[#]"))?);
                Some(Place { path, extents: place.extents[1..].into(), ..place.clone() })
            };
            let fields: Vec<_> = self.places.iter().filter_map(field_of_copy).collect();
            self.places.extend(fields.into_iter().map(Place::unaddressable));
            self.statements(&context, 1..3);
            self.close("return copy; };");
        } else {
            self.open(format!("{start}) __attribute__((noinline)) -> {ty} {{"));
            context.exits.push((Exit::ReturnFromFunction, flow));
            self.statements(&context, 1..3);
            let result = self.expression(Spread::Item, 1);
            self.close(format!("return {result}; }};"));
        }
        self.places.truncate(outer);
        self.functions.push(Function { name, flow, record: record.map(|(array, _)| array) });
    }
}
