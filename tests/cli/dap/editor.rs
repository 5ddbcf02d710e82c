//! The editor's side of the Debug Adapter Protocol. The benchmarks use it too.

use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    adapter: Child,
    inbox: Receiver<Value>,
    /// Those that came before something that was waited for.
    pub events: VecDeque<Value>,
    sent: u32,
}

impl Editor {
    pub fn start(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut adapter = piped.spawn().unwrap();
        let mut output = BufReader::new(adapter.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        Self {
            adapter,
            inbox,
            events: VecDeque::new(),
            sent: 0,
        }
    }

    /// Goes as far as the point where breakpoints are set.
    pub fn launch(&mut self, configuration: Value) -> &mut Self {
        let abilities = json!({"supportsVariableType": true, "supportsMemoryReferences": true});
        self.ask("initialize", abilities);
        self.ask("launch", configuration);
        self.event("initialized");
        self
    }

    /// Gives the request's `seq`.
    pub fn send(&mut self, command: &str, arguments: Value) -> u32 {
        self.sent += 1;
        let request = json!({"seq": self.sent, "type": "request", "command": command, "arguments": arguments});
        let content = request.to_string();
        let whole = format!("Content-Length: {}\r\n\r\n{content}", content.len());
        let input = self.adapter.stdin.as_mut().unwrap();
        input.write_all(whole.as_bytes()).unwrap();
        self.sent
    }

    pub fn response(&mut self, seq: u32) -> Value {
        loop {
            match self.receive() {
                message if message["request_seq"] == seq => return message,
                message => self.events.push_back(message),
            }
        }
    }

    /// The body of the response to a request that must succeed.
    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let seq = self.send(command, arguments);
        let mut response = self.response(seq);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    /// The body of the oldest such event.
    pub fn event(&mut self, name: &str) -> Value {
        loop {
            if let Some(index) = self.events.iter().position(|it| it["event"] == name) {
                return self.events.remove(index).unwrap()["body"].take();
            }
            let message = self.receive();
            self.events.push_back(message);
        }
    }

    /// Makes a move, and gives its `stopped` event.
    #[track_caller]
    pub fn go(&mut self, command: &str) -> Value {
        self.ask(command, json!({"threadId": 1}));
        self.event("stopped")
    }

    pub fn frames(&mut self) -> Value {
        self.ask("stackTrace", json!({"threadId": 1}))["stackFrames"].take()
    }

    /// The `variablesReference` of one of a frame's scopes.
    pub fn scope(&mut self, frame: usize, name: &str) -> Value {
        let id = self.frames()[frame]["id"].take();
        let scopes = self.ask("scopes", json!({"frameId": id}));
        named(&scopes["scopes"], name)["variablesReference"].clone()
    }

    pub fn variables(&mut self, reference: &Value) -> Value {
        self.ask("variables", json!({"variablesReference": reference}))["variables"].take()
    }

    fn receive(&self) -> Value {
        let message = self.inbox.recv_timeout(PATIENCE);
        message.unwrap_or_else(|error| panic!("{error}, after {:?}", self.events))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.adapter.kill();
        let _ = self.adapter.wait();
    }
}

#[track_caller]
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&it| it > 0)?;
    }
    let length = header.strip_prefix("Content-Length: ")?.trim_end();
    let mut content = vec![0; length.parse().ok()?];
    output.read_exact(&mut content).ok()?;
    serde_json::from_slice(&content).ok()
}
