//! Stores across lanes. An inactive lane never writes to memory that another worker can see.

use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, MemType, Op, Type, UnaryOp};
use cuda2wasm_opt::threads::Shape;

use super::{Active, Lanes, Pattern, Place, Simd, Typed, Vectors};
use crate::code::{Address, Memory, Node, Pure};
use crate::scalar::Sharing;

/// What one store instruction writes, and where.
#[derive(Clone, Copy)]
pub struct Store<'a> {
    pub ty: MemType,
    pub sharing: Sharing,
    pub place: &'a Place,
    pub value: &'a Lanes,
}

impl Simd<'_> {
    pub fn store(&mut self, store: Store, active: &Active) {
        match store.place.pattern {
            Pattern::Single => {
                let (bits, top) = (self.active_bits(active), self.code.word(31));
                let above = self.code.unary(UnaryOp::Clz, bits);
                let last = self.code.sub(top, above);
                let value = self.pick((store.value, store.ty.value_type()), last);
                let at = self.first_address(store.place, 0);
                self.code.store_scalar(self.launch, store.ty, at, value);
            }
            _ if store.ty == MemType::Ptr => {
                let convert = Op::Convert(Conversion::PtrToInt);
                let value =
                    &self.apply(convert, &[(store.value, Type::Ptr)], Type::I64, Shape::Varying);
                self.store(Store { ty: MemType::I64, value, ..store }, active);
            }
            Pattern::Contiguous => self.store_contiguous(store, active),
            Pattern::Spaced | Pattern::Irregular => {
                let (adjacent, regular) = self.has_stride(store.place, store.ty.size());
                self.code.open_if(adjacent);
                self.store_contiguous(Store { place: &regular, ..store }, active);
                self.code.open_else();
                self.store_apart(store, active);
                self.code.close();
            }
            Pattern::Strided(_) | Pattern::Scattered => self.store_apart(store, active),
        }
    }

    /// Narrow fields of `size` bytes as the 32-bit word that they fill.
    pub fn pack(&mut self, fields: &[Typed], size: u32) -> Lanes {
        let low = Lanes::Uniform(self.code.word(u32::MAX >> (32 - 8 * size)));
        let zeros = self.zeros(Type::I32);
        (0..).zip(fields).fold(zeros, |word, (index, (field, _))| {
            let shift = Lanes::Uniform(self.code.word(8 * size * index));
            let field = self.integer(BinaryOp::And, field, &low);
            let field = self.integer(BinaryOp::Shl, &field, &shift);
            self.integer(BinaryOp::Or, &word, &field)
        })
    }

    /// Two or four 32-bit fields, or two 64-bit ones, with one store for each lane.
    pub fn store_record(&mut self, place: &Place, fields: &[Typed], active: &Active) {
        let fields: Vec<Vectors> =
            fields.iter().map(|&(field, ty)| self.vectors(field, ty)).collect();
        let lanes = self.lane_addresses(place, active, Some(self.scratch));
        let per_vector = lanes.len() / fields[0].len();
        let packed = matches!((active, place.pattern), (Active::All, Pattern::Strided(8)));
        for (lane, at) in lanes.into_iter().enumerate() {
            let (index, within) = (lane / per_vector, (lane % per_vector) as u8);
            let (op, record) = match &fields[..] {
                [a, b, c, d] => {
                    (Memory::V128Store, self.column([a, b, c, d].map(|v| v[index]), within))
                }
                [a, b] if per_vector == 2 => {
                    let order = [0, 1, 4, 5].map(|word| word + 2 * within);
                    (Memory::V128Store, self.shuffle(a[index], b[index], order))
                }
                _ if packed && within % 2 == 1 => continue,
                _ => {
                    let order = [0, 4, 1, 5].map(|word| word + within / 2 * 2);
                    let op = if packed {
                        Memory::V128Store
                    } else {
                        Memory::V128Store64Lane(within % 2)
                    };
                    (op, self.shuffle(fields[0][index], fields[1][index], order))
                }
            };
            let record = self.untangle(record);
            self.code.store(op, at, record);
        }
    }

    fn store_contiguous(&mut self, store: Store, active: &Active) {
        let Store { ty, place, .. } = store;
        let mut vectors = self.vectors(store.value, ty.value_type());
        let at = self.first_address(place, 0);
        let &Active::Some { vectors: ref mask, bits } = active else {
            return self.store_vectors(ty, at, &vectors);
        };
        if store.sharing == Sharing::Owned {
            let old =
                self.load(ty, &Place { pattern: Pattern::Contiguous, ..place.clone() }, active);
            let old = self.vectors(&old, ty.value_type());
            vectors = self.blend(mask, &vectors, &old);
            return self.store_vectors(ty, at, &vectors);
        }
        let done = self.code.open_block();
        let all = self.active_bits(&Active::All);
        let is_full = self.code.compare(CompareOp::Eq, bits, all);
        self.code.open_if(is_full);
        self.store_vectors(ty, at, &vectors);
        self.code.br(done);
        self.code.close();

        let left = self.code.var_with(bits);
        if self.width > 4 && !self.compact {
            for (quad, vectors) in (0..).zip(vectors.chunks(vectors.len() / mask.len())) {
                let (bits, own) = (self.code.get(left), 15 << (4 * quad));
                let set = self.code.with(BinaryOp::And, bits, own);
                let is_full = self.code.compare_with(CompareOp::Eq, set, own);
                self.code.open_if(is_full);
                self.store_vectors(ty, at.plus(4 * quad * ty.size()), vectors);
                let others = self.code.with(BinaryOp::Xor, bits, own);
                self.code.set(left, others);
                self.code.close();
            }
        }
        let bits = self.code.get(left);
        self.code.open_if(bits);
        self.store_each(store, bits);
        self.code.close();
        self.code.close();
    }

    /// Stores the lanes of `vectors` side by side.
    fn store_vectors(&mut self, ty: MemType, at: Address, vectors: &[Node]) {
        let size = ty.size().min(4);
        for (index, &vector) in (0..).zip(vectors) {
            let at = at.plus(index * 4 * size);
            let op = match size {
                1 => Memory::V128Store32Lane(0),
                2 => Memory::V128Store64Lane(0),
                _ => Memory::V128Store,
            };
            let order = std::array::from_fn(|i| (i as u32 / size % 4 * 4 + i as u32 % size) as u8);
            let packed = match size {
                4 => vector,
                _ => self.code.pure(Pure::I8x16Shuffle(order), &[vector, vector]),
            };
            self.code.store(op, at, packed);
        }
    }

    fn store_apart(&mut self, store: Store, active: &Active) {
        if self.compact {
            let bits = self.active_bits(active);
            return self.store_each(store, bits);
        }
        let lanes = self.lane_addresses(store.place, active, Some(self.scratch));
        let vectors = self.vectors(store.value, store.ty.value_type());
        let per_vector = lanes.len() / vectors.len();
        for (lane, at) in lanes.into_iter().enumerate() {
            let within = (lane % per_vector) as u8;
            let op = match store.ty.size() {
                1 => Memory::V128Store8Lane(4 * within),
                2 => Memory::V128Store16Lane(2 * within),
                4 => Memory::V128Store32Lane(within),
                _ => Memory::V128Store64Lane(within),
            };
            self.code.store(op, at, vectors[lane / per_vector]);
        }
    }

    fn store_each(&mut self, store: Store, bits: Node) {
        let args = [(&store.place.pointer, Type::Ptr), (store.value, store.ty.value_type())];
        self.for_each_lane(bits, &args, |code, launch, _, args| {
            let pointer = code.with(BinaryOp::Add, args[0], store.place.offset.into());
            code.store_scalar(launch, store.ty, code.address(pointer), args[1]);
        });
    }
}
