//! Runs the cases on one device, replacing its worker whenever that ends.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::devices::Target;
use super::known::KnownFailures;
use super::results::{CaseResult, DeviceResults, EXIT, OPENING, Verdict};
use super::terminal::Terminal;
use crate::case::Case;
use crate::features;
use crate::worker::{Reply, Request, Worker};

/// How many times the limit a long case gets.
const LONG_FACTOR: u32 = 20;

/// The run of one device.
pub struct Judge<'a> {
    target: Target,
    limit: Duration,
    known: &'a KnownFailures,
    terminal: &'a Terminal,
}

impl<'a> Judge<'a> {
    pub fn new(
        target: Target,
        limit: Duration,
        known: &'a KnownFailures,
        terminal: &'a Terminal,
    ) -> Self {
        Self { target, limit, known, terminal }
    }

    pub fn run(mut self, cases: &[&Case]) -> Result<DeviceResults> {
        let mut worker = None;
        for case in cases {
            let name = case.name();
            self.terminal.begin(&self.target.results.label, &name);
            if worker.is_none() {
                worker = self.open()?;
            }
            let Some(running) = &mut worker else { break };
            let start = Instant::now();
            let limit = if case.is_long { self.limit * LONG_FACTOR } else { self.limit };
            let reply = running.ask(&Request::Run(name.clone()), limit);
            let is_over = matches!(reply, Reply::Failed(_));
            self.record(&name, reply, running, start)?;
            worker = worker.filter(|_| !is_over);
        }
        if let Some(mut worker) = worker {
            let start = Instant::now();
            let passed = |()| Reply::Passed { provoked: false };
            let reply = worker.end(self.limit).map_or_else(Reply::Failed, passed);
            self.record(EXIT, reply, &mut worker, start)?;
        }
        Ok(self.target.results)
    }

    /// A worker with the device open, or none, which is recorded as a failure.
    fn open(&mut self) -> Result<Option<Worker>> {
        let start = Instant::now();
        let subject = &self.target.subject;
        let mut worker = Worker::start(&subject.libraries, &[]).context("cannot start a worker")?;
        let mut reply = worker.ask(&Request::Open(subject.clone()), self.limit);
        if matches!(reply, Reply::Passed { .. }) {
            self.terminal.pass_on(&worker.take_output());
            reply = worker.ask(&Request::Features, self.limit);
        }
        let Reply::Features(offered) = reply else {
            return self.record(OPENING, reply, &mut worker, start).map(|()| None);
        };
        self.terminal.pass_on_from_probes(&worker.take_output());
        let names = features::MATRIX.iter().map(|feature| feature.name);
        self.target.results.features = names.zip(offered).collect();
        Ok(Some(worker))
    }

    fn record(
        &mut self,
        name: &str,
        reply: Reply,
        worker: &mut Worker,
        start: Instant,
    ) -> Result<()> {
        let output = worker.take_output();
        let (verdict, message) = match (reply, self.known.reason(name)) {
            (Reply::Passed { provoked }, None) => {
                self.terminal.pass_on_from_case(name, &output, provoked);
                (Verdict::Passed, String::new())
            }
            (Reply::Passed { .. }, Some(reason)) => {
                (Verdict::Failed, format!("it passes, but is listed as failing: {reason}"))
            }
            (Reply::Failed(failure), None) => (Verdict::Failed, failure),
            (Reply::Failed(failure), Some(reason)) => {
                (Verdict::KnownFailure, format!("{reason}\n{failure}"))
            }
            (Reply::Skipped(reason), _) => (Verdict::Skipped, reason),
            (other, _) => bail!("a worker replied {other:?}"),
        };
        let seconds = start.elapsed().as_secs_f64();
        let result = CaseResult { name: name.into(), verdict, message, output, seconds };
        self.terminal.show(&self.target.results.label, &result);
        self.target.results.cases.push(result);
        Ok(())
    }
}
