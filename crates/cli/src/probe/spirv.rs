//! The test kernel as SPIR-V 1.0, written out so that no compiler is needed and no binary is kept.

use super::kernel;

const MAGIC: u32 = 0x0723_0203;
const VERSION: u32 = 0x0001_0000;

// Operands, numbered by the specification.
const ADDRESSES: u32 = 4;
const KERNEL: u32 = 6;
const INT64: u32 = 11;
const PHYSICAL64: u32 = 2;
const OPENCL: u32 = 2;
const BUILT_IN: u32 = 11;
const GLOBAL_INVOCATION_ID: u32 = 28;
const INPUT: u32 = 1;
const CROSS_WORKGROUP: u32 = 5;

#[derive(Clone, Copy)]
enum Op {
    MemoryModel = 14,
    EntryPoint = 15,
    Capability = 17,
    TypeVoid = 19,
    TypeInt = 21,
    TypeFloat = 22,
    TypeVector = 23,
    TypePointer = 32,
    TypeFunction = 33,
    Function = 54,
    FunctionParameter = 55,
    FunctionEnd = 56,
    Variable = 59,
    Load = 61,
    Store = 62,
    InBoundsPtrAccessChain = 70,
    Decorate = 71,
    CompositeExtract = 81,
    FAdd = 129,
    Label = 248,
    Return = 253,
}

#[rustfmt::skip]
pub fn module() -> Vec<u8> {
    let [
        void, long, float, long3, long3_pointer, float_pointer, signature, global_id, function,
        x, y, out, entry, ids, i, x_at, y_at, out_at, x_value, y_value, twice, sum, bound,
    ] = std::array::from_fn(|index| index as u32 + 1);
    let mut name = kernel::NAME.to_bytes_with_nul().to_vec();
    name.resize(name.len().next_multiple_of(4), 0);
    let name = name.as_chunks().0.iter().map(|&letters| u32::from_le_bytes(letters));
    let entry_point: Vec<_> = [KERNEL, function].into_iter().chain(name).chain([global_id]).collect();

    let instructions: &[(Op, &[u32])] = &[
        (Op::Capability, &[ADDRESSES]),
        (Op::Capability, &[KERNEL]),
        (Op::Capability, &[INT64]),
        (Op::MemoryModel, &[PHYSICAL64, OPENCL]),
        (Op::EntryPoint, &entry_point),
        (Op::Decorate, &[global_id, BUILT_IN, GLOBAL_INVOCATION_ID]),
        (Op::TypeVoid, &[void]),
        (Op::TypeInt, &[long, 64, 0]),
        (Op::TypeFloat, &[float, 32]),
        (Op::TypeVector, &[long3, long, 3]),
        (Op::TypePointer, &[long3_pointer, INPUT, long3]),
        (Op::TypePointer, &[float_pointer, CROSS_WORKGROUP, float]),
        (Op::TypeFunction, &[signature, void, float_pointer, float_pointer, float_pointer]),
        (Op::Variable, &[long3_pointer, global_id, INPUT]),
        (Op::Function, &[void, function, 0, signature]),
        (Op::FunctionParameter, &[float_pointer, x]),
        (Op::FunctionParameter, &[float_pointer, y]),
        (Op::FunctionParameter, &[float_pointer, out]),
        (Op::Label, &[entry]),
        (Op::Load, &[long3, ids, global_id]),
        (Op::CompositeExtract, &[long, i, ids, 0]),
        (Op::InBoundsPtrAccessChain, &[float_pointer, x_at, x, i]),
        (Op::InBoundsPtrAccessChain, &[float_pointer, y_at, y, i]),
        (Op::InBoundsPtrAccessChain, &[float_pointer, out_at, out, i]),
        (Op::Load, &[float, x_value, x_at]),
        (Op::Load, &[float, y_value, y_at]),
        (Op::FAdd, &[float, twice, x_value, x_value]),
        (Op::FAdd, &[float, sum, twice, y_value]),
        (Op::Store, &[out_at, sum]),
        (Op::Return, &[]),
        (Op::FunctionEnd, &[]),
    ];
    let mut words = vec![MAGIC, VERSION, 0, bound, 0];
    for &(op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
