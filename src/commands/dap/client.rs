//! The editor at the other end of the standard streams.

use super::wire;
use anyhow::{Context, Result};
use debugger::Session;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, BufReader, Read};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};

/// The CPU is the only thread.
pub const THREAD: u32 = 1;

#[derive(Deserialize)]
pub struct Request {
    pub seq: u32,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// What the editor said of itself in `initialize`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Abilities {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    pub path_format: Option<String>,
    pub supports_invalidated_event: Option<bool>,
    pub supports_memory_references: Option<bool>,
    pub supports_variable_type: Option<bool>,
}

pub struct Client {
    pub abilities: Abilities,
    /// Requests that have come and are not yet answered, oldest first.
    pub waiting: VecDeque<Request>,
    inbox: Receiver<Result<Vec<u8>>>,
    sent: u32,
    /// Events that must follow the next response.
    postponed: Vec<(&'static str, Value)>,
    /// The start of a character, whose other bytes the program has yet to print.
    partial_character: Vec<u8>,
    is_in_line: bool,
    has_asked_for_input: bool,
    is_gone: bool,
    failure: Option<anyhow::Error>,
}

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        let none = json!({});
        let given = Some(&self.arguments).filter(|it| !it.is_null());
        T::deserialize(given.unwrap_or(&none))
            .with_context(|| format!("the arguments of `{}`", self.command))
    }
}

impl Abilities {
    pub fn first_line(&self) -> u32 {
        self.lines_start_at1.unwrap_or(true).into()
    }

    pub fn first_column(&self) -> u32 {
        self.columns_start_at1.unwrap_or(true).into()
    }
}

impl Client {
    pub fn connect(requests: impl Read + Send + 'static) -> Self {
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || listen(requests, &sender));
        Self {
            abilities: Abilities::default(),
            waiting: VecDeque::new(),
            inbox,
            sent: 0,
            postponed: Vec::new(),
            partial_character: Vec::new(),
            is_in_line: false,
            has_asked_for_input: false,
            is_gone: false,
            failure: None,
        }
    }

    /// Tells whether the conversation broke down, or only ended.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    /// Whether no more requests can come.
    pub fn is_gone(&self) -> bool {
        self.is_gone
    }

    pub fn next_request(&mut self) -> Option<Request> {
        while self.waiting.is_empty() && !self.is_gone {
            self.wait();
        }
        self.waiting.pop_front()
    }

    /// Waits for one more message.
    pub fn wait(&mut self) {
        match self.inbox.recv() {
            Ok(message) => self.receive(message),
            Err(_) => self.is_gone = true,
        }
    }

    /// Takes in the messages that have come, without waiting.
    pub fn collect(&mut self) {
        let end = loop {
            match self.inbox.try_recv() {
                Ok(message) => self.receive(message),
                Err(end) => break end,
            }
        };
        self.is_gone |= end == TryRecvError::Disconnected;
    }

    fn receive(&mut self, message: Result<Vec<u8>>) {
        match message.map(|content| serde_json::from_slice(&content)) {
            Ok(Ok(request)) => self.waiting.push_back(request),
            Ok(Err(cause)) => self.say(format_args!("error: a message is no request: {cause}")),
            Err(error) => self.failure = Some(error),
        }
    }

    pub fn respond(&mut self, request: &Request, outcome: Result<Value>) {
        match outcome {
            Ok(body) => self.send_response(request, json!({"success": true, "body": body})),
            Err(error) if error.downcast_ref() == Some(&debugger::Error::Interrupted) => {
                self.refuse(request, "cancelled", "interrupted");
            }
            Err(error) => {
                let text = files::printable(format_args!("{error:#}"));
                self.refuse(request, &text, &text);
            }
        }
    }

    /// `message` is for the editor, and `text` for its user.
    pub fn refuse(&mut self, request: &Request, message: &str, text: &str) {
        let error = json!({"id": 1, "format": text, "showUser": request.command == "launch"});
        let fields = json!({"success": false, "message": message, "body": {"error": error}});
        self.send_response(request, fields);
    }

    fn send_response(&mut self, request: &Request, mut fields: Value) {
        fields["request_seq"] = request.seq.into();
        fields["command"] = request.command.as_str().into();
        self.send("response", fields);
        for (event, body) in std::mem::take(&mut self.postponed) {
            self.event(event, body);
        }
    }

    pub fn event(&mut self, event: &str, body: Value) {
        self.send("event", json!({"event": event, "body": body}));
    }

    pub fn event_after_response(&mut self, event: &'static str, body: Value) {
        self.postponed.push((event, body));
    }

    /// Has the editor ask again for whatever it shows.
    pub fn invalidate(&mut self) {
        if self.abilities.supports_invalidated_event == Some(true) {
            self.event_after_response("invalidated", json!({"areas": ["stacks", "variables"]}));
        }
    }

    /// Writes a line of our own in the editor's console.
    pub fn say(&mut self, text: impl Display) {
        let was_in_line = std::mem::take(&mut self.is_in_line);
        let fresh_line = if was_in_line { "\n" } else { "" };
        let output = format!("{fresh_line}{}\n", files::printable(text));
        self.event("output", json!({"category": "console", "output": output}));
    }

    /// Tells the user, once, how to answer the program.
    pub fn ask_for_input(&mut self) {
        if !std::mem::replace(&mut self.has_asked_for_input, true) {
            self.say("note: while the program waits for input, a line typed here goes to it");
        }
    }

    /// Sends what the program has printed since the last call.
    pub fn pass_on_output(&mut self, session: &Session) {
        let mut bytes = std::mem::take(&mut self.partial_character);
        bytes.extend(session.take_fresh_output());
        let last = bytes
            .utf8_chunks()
            .last()
            .map_or(&[][..], |it| it.invalid());
        if str::from_utf8(last).is_err_and(|it| it.error_len().is_none()) {
            self.partial_character = bytes.split_off(bytes.len() - last.len());
        }
        if let Some(&last) = bytes.last() {
            self.is_in_line = last != b'\n';
            let output = String::from_utf8_lossy(&bytes);
            self.event("output", json!({"category": "stdout", "output": output}));
        }
    }

    fn send(&mut self, kind: &str, mut message: Value) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        message["type"] = kind.into();
        drop_nulls(&mut message);
        if let Err(error) = wire::write(&mut io::stdout().lock(), &message) {
            self.is_gone = true;
            let error = anyhow::Error::new(error).context(crate::messages::CANNOT_PRINT);
            self.failure.get_or_insert(error);
        }
    }
}

pub fn threads() -> Value {
    json!({"threads": [{"id": THREAD, "name": "CPU"}]})
}

fn listen(requests: impl Read, sender: &Sender<Result<Vec<u8>>>) {
    let mut input = BufReader::new(requests);
    while let Some(message) = wire::read(&mut input).transpose() {
        let is_last = message.is_err();
        if sender.send(message).is_err() || is_last {
            return;
        }
    }
}

/// The protocol leaves out what has no value. Only `dataId` is ever null.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|name, it| !it.is_null() || name == "dataId");
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
