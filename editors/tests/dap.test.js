// `retrosim dap`, driven by the client that VS Code's own adapters are tested with.
// tests/cli/dap runs this, with the binary on the PATH.

const assert = require("node:assert/strict");
const path = require("node:path");
const { after, test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const ts = require("typescript");

const extension = require("../vscode/package.json");
const scores = path.resolve(__dirname, "../../examples/scores.c");
const guess = path.resolve(__dirname, "../../examples/guess.bas");
const threadId = 1;

/** All that the adapters have sent. */
const messages = [];

async function start(context) {
  const client = new DebugClient("retrosim", "dap", "retrosim");
  client.defaultTimeout = 60_000;
  const dispatch = client.dispatch.bind(client);
  client.dispatch = (body) => {
    messages.push(JSON.parse(body));
    dispatch(body);
  };
  const initialize = client.initializeRequest.bind(client);
  client.initializeRequest = () =>
    initialize({ adapterID: "retrosim", supportsVariableType: true, supportsMemoryReferences: true });
  await client.start();
  context.after(() => client.stop());
  return client;
}

async function stops(client, move, reason, line) {
  const stopped = client.assertStoppedLocation(reason, { line });
  await client.send(move, { threadId });
  return (await stopped).body.stackFrames;
}

async function ask(client, command, args) {
  return (await client.send(command, args)).body;
}

async function child(client, { variablesReference }, name) {
  const { variables } = await ask(client, "variables", { variablesReference });
  return variables.find((it) => it.name === name);
}

test("runs a program to its end", async (context) => {
  const client = await start(context);
  await Promise.all([
    client.configurationSequence(),
    client.launch({ program: scores }),
    client.assertOutput("stdout", "30 lives left\n"),
    client.waitForEvent("terminated"),
  ]);
});

for (const target of ["6502", "jackal", "ucode"]) {
  test(`steps back to the write that spoiled a variable, on ${target}`, async (context) => {
    const client = await start(context);
    const [configuration] = extension.contributes.debuggers[0].initialConfigurations;
    await client.hitBreakpoint({ ...configuration, program: scores, target }, { path: scores, line: 35 });
    await stops(client, "stepBack", "step", 34);
    const [main] = await stops(client, "next", "breakpoint", 35);

    const { scopes } = await ask(client, "scopes", { frameId: main.id });
    const game = await child(client, scopes.find((it) => it.name === "Globals"), "game");
    const lives = await child(client, game, "lives");
    assert.equal(lives.value, "30");
    const { variablesReference } = game;
    const { dataId } = await ask(client, "dataBreakpointInfo", { variablesReference, name: "lives" });
    await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
    const frames = await stops(client, "reverseContinue", "data breakpoint", 15);
    assert.deepEqual(frames.map((it) => it.name), ["make_room", "record", "main"]);
    const score = await ask(client, "evaluate", { expression: "score", frameId: frames[1].id, context: "hover" });
    assert.equal(score.result, "80");

    const memoryReference = frames[0].instructionPointerReference;
    const around = { memoryReference, instructionOffset: -50, instructionCount: 100 };
    const { instructions } = await ask(client, "disassemble", around);
    assert.equal(instructions.length, 100);
    assert.deepEqual([instructions[50].address, instructions[50].line], [memoryReference, 15]);
    const { data } = await ask(client, "readMemory", { memoryReference: lives.memoryReference, count: 2 });
    assert.deepEqual([...Buffer.from(data, "base64")].sort(), [0, 2]);

    await client.setDataBreakpointsRequest({ breakpoints: [] });
    const [, record] = (await ask(client, "stackTrace", { threadId })).stackFrames;
    await ask(client, "setInstructionBreakpoints", {
      breakpoints: [{ instructionReference: record.instructionPointerReference }],
    });
    await stops(client, "reverseContinue", "instruction breakpoint", 24);
    await client.setBreakpointsRequest({ source: { path: scores }, breakpoints: [{ line: 15, condition: "i == 4" }] });
    const [top] = await stops(client, "continue", "breakpoint", 15);
    const [locals] = (await ask(client, "scopes", { frameId: top.id })).scopes;
    await client.setVariableRequest({ variablesReference: locals.variablesReference, name: "i", value: "3" });
    await Promise.all([client.assertOutput("stdout", "2 lives left\n"), stops(client, "continue", "exit")]);
  });
}

test("pauses a program that waits for input, and takes commands", async (context) => {
  const client = await start(context);
  let output = "";
  const secondGuess = new Promise((resolve) => {
    client.on("output", ({ body }) => (output += body.output).includes("75?") && resolve());
  });
  await Promise.all([client.configurationSequence(), client.launch({ program: guess })]);
  await client.evaluateRequest({ expression: "H", context: "repl" });
  await secondGuess;
  await stops(client, "pause", "pause");
  assert.match((await ask(client, "evaluate", { expression: "LO", context: "repl" })).result, /^51\b/);
  await ask(client, "setExpression", { expression: "LO", value: "1" });
  await ask(client, "completions", { text: "rev", column: 4 });
  await ask(client, "writeMemory", { memoryReference: "0x300", data: "AQI=" });
  await ask(client, "setFunctionBreakpoints", { breakpoints: [{ name: "nowhere" }] });
  await ask(client, "dataBreakpointInfo", { name: "nothing" });
  await ask(client, "threads");
  await assert.rejects(client.send("unheardOf"), /no request/);
});

// The compiler refuses a missing field, an unknown one, and one of the wrong type.
after(() => {
  const capital = (name) => name[0].toUpperCase() + name.slice(1);
  const typeOf = ({ event, success, command }) =>
    event ? `${capital(event)}Event` : `${success ? capital(command) : "Error"}Response`;
  const lines = messages.map((it, n) => `const m${n}: DebugProtocol.${typeOf(it)} = ${JSON.stringify(it)};`);
  const text = ['import { DebugProtocol } from "@vscode/debugprotocol";', ...lines].join("\n");

  const options = { strict: true, types: [], lib: ["lib.es5.d.ts"], module: ts.ModuleKind.CommonJS };
  const name = path.join(__dirname, "messages.ts").replaceAll(path.sep, "/");
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => (file === name ? text : ts.sys.readFile(file));
  const errors = ts.getPreEmitDiagnostics(ts.createProgram([name], options, host));
  assert.equal(ts.formatDiagnostics(errors, host), "");
});
