//! The device that interprets IR.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cuda2wasm_checker::Subject;
use cuda2wasm_compiler::{Lowered, Options, Report, Source, lower, on_large_stack};
use cuda2wasm_format::Cause;
use cuda2wasm_interp as interp;
use cuda2wasm_ir::SourceMap;

use crate::checking::Checking;
use crate::cpu::{Memory, Watchdog};
use crate::driver::{Allocation, Driver, Loaded, Program, Request, Running};
use crate::output::Transcript;
use crate::{
    Backend, Builder, Error, Fault, Launch, Place, Properties, Result, Signature, Statistics,
    printf,
};

pub(crate) struct Reference {
    memory: Arc<Memory>,
    watchdog: Arc<Watchdog>,
    optimize: bool,
    checking: Option<Arc<Checking>>,
}

impl Reference {
    pub fn new(settings: &Builder) -> Result<Self> {
        let memory = Memory::new(settings)?;
        let checking = settings.check.clone().map(Checking::new);
        let optimize = settings.optimize_reference && checking.is_none();
        Ok(Self { memory, watchdog: Arc::default(), optimize, checking })
    }

    fn accept(&self, lowered: &Lowered) -> Result<Loaded, Report> {
        let Lowered { module, sources, messages } = lowered;
        let code = match &self.checking {
            Some(checking) => Code::Checked(Subject::new(lowered)?, checking.clone()),
            None => Code::Plain(interp::Program::new(module).map_err(|it| lowered.failure(it))?),
        };
        let program = match &code {
            Code::Checked(subject, _) => subject.program(),
            Code::Plain(program) => program,
        };
        let signature =
            |(index, kernel)| Signature::of_ir(module, kernel, program.static_shared(index));
        Ok(Loaded {
            kernels: module.kernels.iter().enumerate().map(signature).collect(),
            globals: program.globals().manifest.clone(),
            data: program.globals().data.clone(),
            messages: messages.clone(),
            program: Box::new(Interpreted {
                code,
                names: module.kernels.iter().map(|kernel| kernel.name.clone()).collect(),
                sources: sources.clone(),
                memory: self.memory.clone(),
                watchdog: self.watchdog.clone(),
            }),
        })
    }
}

impl Driver for Reference {
    fn properties(&self) -> Properties {
        let description = "an interpreter that runs one thread at a time".into();
        self.memory.properties(Backend::Reference, description, 1)
    }

    fn statistics(&self) -> Statistics {
        let counted = self.checking().map(|checking| checking.statistics(&self.memory));
        counted.unwrap_or_else(|| self.memory.statistics())
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Allocation>> {
        match &self.checking {
            Some(checking) => checking.allocate(&self.memory, bytes),
            None => self.memory.allocate(bytes),
        }
    }

    fn checking(&self) -> Option<&Checking> {
        self.checking.as_deref()
    }

    fn compile(&self, source: Source, options: &Options) -> Result<Loaded> {
        Ok(on_large_stack(|| {
            let lowered = lower(source, options)?;
            let lowered = if self.optimize { lowered.optimize(options)? } else { lowered };
            self.accept(&lowered)
        })?)
    }

    fn load(&self, _: &[u8]) -> Result<Loaded> {
        Err(Error::NeedsSource(Backend::Reference))
    }
}

enum Code {
    Plain(interp::Program),
    Checked(Subject, Arc<Checking>),
}

struct Interpreted {
    code: Code,
    names: Vec<String>,
    sources: Arc<SourceMap>,
    memory: Arc<Memory>,
    watchdog: Arc<Watchdog>,
}

impl Program for Interpreted {
    fn launch(&self, request: &Request) -> Result<Running> {
        let Launch { grid, block, shared, timeout, cooperative } = *request.launch;
        let (mut exclusive, base) = (self.memory.exclusive()?, self.memory.base());
        let stop = Arc::new(AtomicBool::new(false));
        let alarm = timeout.map(|timeout| {
            let stop = stop.clone();
            self.watchdog.arm(timeout, move || stop.store(true, Relaxed))
        });
        let _alarm = alarm.transpose()?;

        let launch = interp::Launch {
            kernel: request.kernel,
            grid: grid.into(),
            block: block.into(),
            dynamic_shared: shared,
            cooperative,
            arguments: request.arguments,
            globals: (request.globals - base) as u32,
        };
        let mut transcript = Transcript::new(request.output);
        let print = &mut |call: interp::Print| {
            let load = |address| call.memory.bytes_from(address)?.first().copied();
            let text = printf::format(call.format, call.arguments, &load);
            text.map(|text| transcript.write(&text)).map_err(|_| Cause::Access)
        };
        // SAFETY: this device makes no records.
        let memory = unsafe { exclusive.bytes() };
        let host = interp::Host { memory, base, print, stop: &stop };
        let (report, ran) = match &self.code {
            Code::Plain(program) => (Default::default(), program.run(&launch, host)),
            Code::Checked(subject, checking) => {
                checking.run(subject, &self.names[request.kernel], &launch, host)
            }
        };
        let printed = transcript.finish();
        // The findings say more of a bad access than its fault does.
        let is_explained = ran.as_ref().err().is_none_or(|fault| fault.cause == Cause::Access);
        if is_explained && !report.findings.is_empty() {
            return Err(Error::Findings(report.into()));
        }
        ran.map_err(|fault| Box::new(self.explain(fault, request)))?;
        printed.map(|()| Running::ENDED)
    }
}

impl Interpreted {
    fn explain(&self, fault: interp::Fault, request: &Request) -> Fault {
        let place = self.sources.position(self.sources.outermost(fault.span));
        Fault {
            blocks: 1,
            kernel: self.names[request.kernel].clone(),
            cause: fault.cause,
            place: place.map(|at| Place {
                file: at.file.name.clone(),
                line: at.line,
                column: at.column,
            }),
            block: fault.block.into(),
            thread: Some(fault.thread.into()),
            timeout: request.launch.timeout,
        }
    }
}
