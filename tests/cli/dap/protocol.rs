//! The conversation itself: wrong requests, damaged messages, and a client that is not ours.

use super::{SCORES, adapter, stopped_at};
use crate::harness::{Outcome, Scratch, repository};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

fn framed(content: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{content}", content.len())
}

#[test]
#[ignore = "needs Node.js, and `npm ci` in editors/tests"]
fn vs_codes_test_client_is_served_as_the_protocols_types_say() {
    let mut node = Scratch::new().command("node --test");
    let outcome = Outcome::of(node.current_dir(repository().join("editors/tests")));
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    assert!(outcome.stdout.contains("steps back"), "{}", outcome.stdout);
}

#[test]
fn a_launch_that_fails_says_why_and_can_be_tried_again() {
    let scratch = Scratch::new();
    scratch.write("bad.c", "int main(void) { return x; }");
    scratch.write("my game/a.c", SCORES);
    let mut editor = adapter(&scratch);
    editor.refuses("initialize", json!({"pathFormat": "uri"}), "pathFormat");
    editor.ask(
        "initialize",
        json!({"linesStartAt1": false, "columnsStartAt1": false}),
    );
    editor.refuses("next", json!({}), "before `launch`");
    editor.refuses("launch", json!({}), "`program`");
    editor.refuses("launch", json!({"program": "bad.c"}), "bad.c:1");
    editor.refuses(
        "launch",
        json!({"program": "bad.c", "options": ["--chek"]}),
        "--check",
    );
    editor.refuses(
        "launch",
        json!({"program": "bad.c", "options": "--batch"}),
        "--batch",
    );

    editor.ask("launch", json!({"program": "a.c", "cwd": "my game"}));
    assert_eq!(editor.break_in("a.c", json!([{"line": 14}]))[0]["line"], 14);
    editor.go("configurationDone");
    assert_eq!(
        (editor.line(), editor.frames()[0]["column"].take()),
        (json!(14), json!(0))
    );
    assert!(editor.enter("backtrace").contains("a.c:15"));
    editor.refuses("goto", json!({}), "no request `goto`");
}

#[test]
fn types_and_memory_references_go_only_to_an_editor_that_takes_them() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int n; int main(void) { return n; }");
    let cases = [
        (json!({}), [false, false]),
        (json!({"supportsVariableType": true}), [true, false]),
        (json!({"supportsMemoryReferences": true}), [false, true]),
    ];
    for (abilities, expected) in cases {
        let mut editor = adapter(&scratch);
        editor.ask("initialize", abilities);
        editor.ask("launch", json!({"program": "a.c"}));
        let result = editor.ask("evaluate", json!({"expression": "n"}));
        let sent = ["type", "memoryReference"].map(|it| result.get(it).is_some());
        assert_eq!(sent, expected, "{result}");
    }
}

#[test]
fn a_broken_frame_ends_the_conversation_and_broken_json_does_not() {
    let run = |input: &str| Scratch::new().run_with_input("retrosim dap", input);
    run("").prints(0, "");
    run("Content-Length: many\r\n\r\n").is_refused("Content-Length");
    run("Content-Length: 99999999999\r\n\r\n").is_refused("over 16 MiB");
    run("Content-Length: 9\r\n\r\n{").is_refused("ends inside");
    run(&"x".repeat(5000)).is_refused("over 4096 bytes");

    let leave = framed(r#"{"seq": 2, "type": "request", "command": "disconnect"}"#);
    let outcome = run(&(framed("{") + &framed(&"[".repeat(9999)) + "\n" + &leave.to_lowercase()));
    assert_eq!(outcome.stdout.matches("is no request").count(), 2);
    assert!(outcome.status == 0 && outcome.stdout.contains(r#""success":true"#));
}

#[test]
fn the_adapter_ends_with_its_input_even_in_a_run() {
    let requests = [
        json!({"seq": 1, "command": "launch", "arguments": {"program": "a.s"}}),
        json!({"seq": 2, "command": "configurationDone"}),
    ];
    let input = requests.map(|it| framed(&it.to_string())).concat();
    let scratch = Scratch::new();
    scratch.write("a.s", ".org $200\nagain: inx\njmp again");
    assert_eq!(scratch.run_with_input("retrosim dap", input).status, 0);
}

#[test]
fn every_request_is_answered_whatever_its_arguments() {
    let commands = "stackTrace scopes variables setVariable setExpression evaluate completions source \
        readMemory writeMemory disassemble dataBreakpointInfo setBreakpoints setDataBreakpoints \
        setFunctionBreakpoints setInstructionBreakpoints exceptionInfo";
    let numbers = "frameId startFrame levels variablesReference start count column offset line bytes \
        instructionOffset instructionCount sourceReference";
    let texts = "name value expression text memoryReference instructionReference data dataId \
        condition hitCondition";
    let extremes = json!([
        0,
        1,
        1,
        1,
        2,
        2,
        3,
        3,
        -1,
        -70,
        70,
        u32::MAX,
        i32::MIN,
        i64::MIN,
        u64::MAX
    ]);
    let words = json!([
        "",
        "i",
        "game",
        "0",
        "2",
        "0xFFFF",
        "-1",
        "0xFFFFFFFF",
        "[",
        "é😀",
        "AAAA",
        "9;9;i",
        "0;0;::",
        "[3]"
    ]);
    let mut random = SmallRng::seed_from_u64(9);
    let (_scratch, mut editor) = stopped_at(15, SCORES, "jackal");
    editor.scope(0, "Locals");
    for command in commands.split_whitespace().cycle().take(1700) {
        let mut arguments = json!({});
        for (keys, values) in [(numbers, &extremes), (texts, &words)] {
            for key in keys.split_whitespace() {
                let value: &Value = values.as_array().unwrap().choose(&mut random).unwrap();
                if random.random_bool(0.6) {
                    arguments[key] = value.clone();
                }
            }
        }
        arguments["breakpoints"] = json!([arguments]);
        arguments["source"] = json!({"path": "a.c"});
        let seq = editor.send(command, arguments);
        assert_eq!(editor.response(seq)["command"], command);
    }
}
