//! Translates a program to PTX, which the driver can compile where there is no CUDA toolkit.
//!
//! One thread runs one row. Value `n` is register `%vn`, or `%wn` if it is wide.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::mem::offset_of;

use super::params::{INLINE_WORDS, P, ProgramParams};
use crate::air::{Op, Program};

pub(super) const KERNEL_NAME: &str = "stark_program";
pub(super) const THREADS: u32 = 128;
/// Blocks per multiprocessor, which leaves each thread 128 registers.
const MIN_BLOCKS: u32 = 4;

/// Appends instructions, each a format string.
macro_rules! emit {
    ($text:expr $(, $instruction:literal)+ $(,)?) => {{
        $(writeln!($text, "    {};", format_args!($instruction)).expect("a string takes any text");)+
    }};
}

pub(super) fn translate(program: &Program) -> String {
    let (size, align, values) =
        (size_of::<ProgramParams>(), align_of::<ProgramParams>(), program.ops.len() + 1);
    let mut text = format!(
        ".version 7.0\n.target sm_70\n.address_size 64\n\
         .visible .entry {KERNEL_NAME}(.param .align {align} .b8 p[{size}])\n\
         .maxntid {THREADS}, 1, 1\n.minnctapersm {MIN_BLOCKS}\n{{\n"
    );
    let [rest, out, flag] = [
        offset_of!(ProgramParams, rest_of_table),
        offset_of!(ProgramParams, out),
        offset_of!(ProgramParams, flag),
    ];
    let [log_rows, accumulate] =
        [offset_of!(ProgramParams, log_rows), offset_of!(ProgramParams, accumulate)];
    emit!(
        text,
        ".reg .b32 %v<{values}>, %row, %log, %unused, %a, %b, %c, %item",
        ".reg .b64 %w<{values}>, %rest, %out, %stride, %x, %y",
        ".reg .pred %p, %second_half, %accumulate",
        "ld.param.u64 %rest, [p+{rest}]",
        "ld.param.u64 %out, [p+{out}]",
        "ld.param.u32 %log, [p+{log_rows}]",
        "ld.param.u32 %a, [p+{accumulate}]",
        "setp.ne.u32 %accumulate, %a, 0",
        "mov.u32 %a, %ctaid.x",
        "mov.u32 %b, %tid.x",
        "mad.lo.u32 %row, %a, {THREADS}, %b",
        "shr.u32 %a, %row, %log",
        "setp.ne.u32 %p, %a, 0",
        "@%p ret",
        "sub.u32 %unused, 32, %log",
        "shl.b32 %a, %row, %unused",
        "setp.ge.u32 %second_half, %a, 0x80000000",
        "mad.wide.u32 %out, %row, 4, %out",
        "shl.b64 %stride, 4, %log",
        "mov.u32 %item, 0xffffffff",
    );
    let offsets = program
        .ops
        .iter()
        .filter_map(|op| if let Op::Load { offset, .. } = op { Some(*offset) } else { None });
    offsets.collect::<BTreeSet<_>>().into_iter().for_each(|offset| shift(&mut text, offset));
    for (index, &op) in program.ops.iter().enumerate() {
        operation(&mut text, op, index, program.inputs.len());
    }
    emit!(
        text,
        "setp.eq.u32 %p, %item, 0xffffffff",
        "@%p ret",
        "ld.param.u64 %x, [p+{flag}]",
        "mov.b64 %y, {{%row, %item}}",
        "red.global.min.u64 [%x], %y",
        "ret",
    );
    text + "}\n"
}

/// Sets `%at<offset>` to the byte position of the row `offset` steps on, as `twiddles::shifted` does.
fn shift(text: &mut String, offset: u32) {
    emit!(text, ".reg .b64 %at{offset}");
    if offset == 0 {
        return emit!(text, "mul.wide.u32 %at0, %row, 4");
    }
    emit!(
        text,
        "brev.b32 %a, %row",
        "shr.s32 %b, %a, 31",
        "shl.b32 %a, %a, 1",
        "xor.b32 %a, %a, %b",
        "shr.u32 %a, %a, %unused",
        "add.u32 %a, %a, {offset}",
        "and.b32 %c, %a, 1",
        "sub.u32 %b, 0, %c",
        "xor.b32 %a, %a, %b",
        "shl.b32 %a, %a, %unused",
        "shr.u32 %a, %a, 1",
        "brev.b32 %a, %a",
        "or.b32 %a, %a, %c",
        "mul.wide.u32 %at{offset}, %a, 4",
    );
}

/// Loads `bits` from word `word` of the table. Parameters cost no load once compiled.
fn table(text: &mut String, target: &str, bits: u32, word: usize) {
    match word.checked_sub(INLINE_WORDS as usize) {
        None => {
            let byte = offset_of!(ProgramParams, table) + 4 * word;
            emit!(text, "ld.param.u{bits} {target}, [p+{byte}]");
        }
        Some(word) => {
            let byte = 4 * word;
            emit!(text, "ld.global.nc.u{bits} {target}, [%rest+{byte}]");
        }
    }
}

/// Sets `target` to `%a`, which is below 2p, reduced.
fn reduce_once(text: &mut String, target: &str) {
    emit!(text, "sub.u32 %b, %a, {P}", "min.u32 {target}, %a, %b");
}

/// Sets `target` to `%x`, which is below 2⁶², reduced.
fn reduce_small(text: &mut String, target: &str) {
    emit!(
        text,
        "cvt.u32.u64 %a, %x",
        "and.b32 %a, %a, {P}",
        "shr.u64 %x, %x, 31",
        "cvt.u32.u64 %b, %x",
        "add.u32 %a, %a, %b"
    );
    reduce_once(text, target);
}

fn shrink(text: &mut String, target: &str, source: u32) {
    emit!(
        text,
        "mov.b64 {{%a, %b}}, %w{source}",
        "cvt.u64.u32 %y, %a",
        "mad.wide.u32 {target}, %b, 2, %y"
    );
}

fn operation(text: &mut String, op: Op, index: usize, inputs: usize) {
    let word = &format!("%v{index}");
    match op {
        Op::Constant(constant) => table(text, word, 32, 2 * inputs + constant as usize),
        Op::Load { input, offset } => {
            table(text, "%x", 64, 2 * input as usize);
            emit!(text, "add.u64 %x, %x, %at{offset}", "ld.global.nc.u32 {word}, [%x]");
        }
        Op::Halves(a, b) => emit!(text, "selp.u32 {word}, %v{b}, %v{a}, %second_half"),
        Op::Add(a, b) => {
            emit!(text, "add.u32 %a, %v{a}, %v{b}");
            reduce_once(text, word);
        }
        Op::Sub(a, b) => {
            emit!(text, "sub.u32 %a, %v{a}, %v{b}", "add.u32 %b, %a, {P}", "min.u32 {word}, %a, %b")
        }
        Op::Mul(a, b) => {
            // With one factor doubled, the high word is the part of the product that weighs 1.
            emit!(
                text,
                "add.u32 %a, %v{b}, %v{b}",
                "mul.wide.u32 %x, %v{a}, %a",
                "mov.b64 {{%a, %b}}, %x",
                "shr.u32 %a, %a, 1",
                "add.u32 %a, %a, %b"
            );
            reduce_once(text, word);
        }
        Op::Widen(a) => emit!(text, "cvt.u64.u32 %w{index}, %v{a}"),
        Op::MulAdd(None, a, b) => emit!(text, "mul.wide.u32 %w{index}, %v{a}, %v{b}"),
        Op::MulAdd(Some(sum), a, b) => emit!(text, "mad.wide.u32 %w{index}, %v{a}, %v{b}, %w{sum}"),
        Op::Shrink(a) => shrink(text, &format!("%w{index}"), a),
        Op::Reduce(a) => {
            shrink(text, "%x", a);
            reduce_small(text, word);
        }
        Op::Store { output, value } => {
            emit!(
                text,
                "mad.lo.u64 %x, %stride, {output}, %out",
                "mov.u32 %a, 0",
                "@%accumulate ld.global.u32 %a, [%x]",
                "add.u32 %a, %a, %v{value}"
            );
            reduce_once(text, "%a");
            emit!(text, "st.global.u32 [%x], %a");
        }
        Op::Check { item, value } => {
            emit!(text, "setp.ne.u32 %p, %v{value}, 0", "@%p min.u32 %item, %item, {item}")
        }
    }
}
