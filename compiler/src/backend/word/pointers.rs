//! Calls through pointers, on machines that cannot jump to a computed address.
//!
//! A pointer to a function is then a small number, and a call through it is a switch among the
//! functions whose address is taken and that have the right number of parameters.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::analysis::CallGraph;
use crate::backend::Listing;
use crate::ir::{
    Base, Builder, Callee, Fault, Function, FunctionId, Linkage, Module, Op, Position, Rewrite,
    Service, Signature, Storage, Substitution, Symbol, Terminator, Value, Width,
};

/// A call with no more candidates than this has its switch in line, even if others could share it.
const MOST_IN_LINE: usize = 4;

/// What the calls with one number of arguments may reach.
#[derive(Default)]
struct Family {
    /// Each with its number, and whether it has a result.
    candidates: Vec<(FunctionId, u32, bool)>,
    calls: usize,
    dispatcher: Option<FunctionId>,
}

/// Numbers the functions whose address is taken, from 1, and makes every call direct.
pub fn number_functions(module: &mut Module, listing: &mut Listing) {
    let graph = CallGraph::new(module);
    let functions = module.functions.keys();
    let mut taken: Vec<_> = functions.filter(|&id| graph.is_address_taken(id)).collect();
    taken.sort_by_key(|&id| module.functions[id].signature.parameters.len());
    let mut numbers = SecondaryMap::new();
    let mut families = BTreeMap::<usize, Family>::new();
    for (number, &id) in (1..).zip(&taken) {
        let signature = &module.functions[id].signature;
        let family = families.entry(signature.parameters.len()).or_default();
        family
            .candidates
            .push((id, number, signature.result.is_some()));
        numbers[id] = number;
        module.functions[id].number = Some(number);
    }
    if !taken.is_empty() {
        replace_addresses(module, &numbers);
    }
    for (_, body) in module.bodies() {
        for (_, arguments) in body.instructions().filter_map(|v| indirect(&body[v].op)) {
            families.entry(arguments.len()).or_default().calls += 1;
        }
    }
    for (&count, family) in &mut families {
        if family.calls > 1 && family.candidates.len() > MOST_IN_LINE {
            family.dispatcher = Some(add_dispatcher(module, listing, count, family));
        }
    }
    let mut make_direct = |builder: &mut Builder, value: Value| {
        let Some((pointer, arguments)) = indirect(&builder.body[value].op) else {
            return Rewrite::Keep;
        };
        let (family, mut arguments) = (&families[&arguments.len()], arguments.to_vec());
        let Some(dispatcher) = family.dispatcher else {
            return Rewrite::With(dispatch(builder, family, pointer, &arguments));
        };
        arguments.push(pointer);
        builder.body[value].op = Op::call(Callee::Direct(dispatcher), arguments);
        Rewrite::Keep
    };
    module.edit_bodies(|_, _, body| {
        if body.contains(|op| indirect(op).is_some()) {
            body.rewrite(&mut make_direct);
        }
    });
}

fn indirect(op: &Op) -> Option<(Value, &[Value])> {
    match op {
        Op::Call(call) => match call.callee {
            Callee::Indirect(pointer) => Some((pointer, &call.arguments)),
            _ => None,
        },
        _ => None,
    }
}

fn replace_addresses(module: &mut Module, numbers: &SecondaryMap<FunctionId, u32>) {
    let width = module.layout.pointer;
    let number = |id: FunctionId, offset: i32| i64::from(numbers[id]) + i64::from(offset);
    module.edit_bodies(|_, _, body| {
        let mut substitution = Substitution::default();
        for value in body.values.keys() {
            if let Some((Base::Function(id), offset)) = body.as_address(value) {
                substitution.replace(value, body.constant(width, number(id, offset)));
            }
        }
        substitution.apply(body);
    });
    for global in module.globals.values_mut() {
        if let Storage::Initialised(initialiser) = &mut global.storage {
            initialiser.relocations.retain(|pointer| {
                let Symbol::Function(id) = pointer.symbol else {
                    return true;
                };
                initialiser.cells[pointer.at as usize] = width.wrap(number(id, pointer.offset));
                false
            });
        }
    }
}

/// A function that takes the arguments, and then the pointer.
fn add_dispatcher(
    module: &mut Module,
    listing: &mut Listing,
    count: usize,
    family: &Family,
) -> FunctionId {
    let word = module.layout.cell;
    let signature = Signature {
        parameters: vec![word; count + 1],
        result: Some(word),
    };
    let mut builder = Builder::new(module.layout, &signature, Position::NONE);
    let arguments: Vec<_> = (0..count).map(|index| builder.parameter(index)).collect();
    let pointer = builder.parameter(count);
    let result = dispatch(&mut builder, family, pointer, &arguments);
    builder.ret(Some(result));
    let name = format!("__call_pointer_{count}");
    module.add_function(Function {
        label: listing.unique_label(name.clone()),
        body: Some(builder.finish()),
        built_in: true,
        never_inline: true,
        ..Function::new(name, Linkage::Internal, signature)
    })
}

fn dispatch(builder: &mut Builder, family: &Family, pointer: Value, arguments: &[Value]) -> Value {
    let word: Width = builder.body.pointer;
    let [wild, done] = [(); 2].map(|()| builder.new_block());
    let cases = family.candidates.iter();
    let cases: Vec<_> = cases.map(|case| (case.1, builder.new_block())).collect();
    builder.switch(pointer, cases.clone(), wild);
    let zero = builder.constant(word, 0);
    let mut results = Vec::new();
    for (&(callee, _, has_result), (_, block)) in family.candidates.iter().zip(cases) {
        builder.begin(block);
        let width = has_result.then_some(word);
        let result = builder.call(Callee::Direct(callee), arguments.to_vec(), width);
        results.push((block, if has_result { result } else { zero }));
        builder.jump(done);
    }
    builder.begin(wild);
    let fault = Callee::Service(Service::Fault(Fault::NotAFunction));
    builder.call(fault, Vec::new(), None);
    builder.terminate(Terminator::Unreachable);
    builder.begin(done);
    match results.is_empty() {
        true => zero,
        false => builder.phi(results),
    }
}
