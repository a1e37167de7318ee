use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};

/// A `cassandra-node serve` on a free port, which ends when this is dropped.
pub struct NodeProcess {
    pub address: SocketAddr,
    child: Child,
}

impl NodeProcess {
    /// Returns once the node is ready. If it exits instead, the error is what it printed.
    pub fn start(program: impl AsRef<Path>, options: &[impl AsRef<OsStr>]) -> Result<Self> {
        let mut child = Command::new(program.as_ref())
            .args(["serve", "--port", "0", "--until-stdin-closes"])
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", program.as_ref().display()))?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().context("no pipe")?).read_line(&mut line)?;
        let Some(address) = line.strip_prefix("ready ") else {
            bail!("{}", String::from_utf8_lossy(&child.wait_with_output()?.stderr).trim_end());
        };
        let mut stderr = child.stderr.take().context("no pipe")?;
        std::thread::spawn(move || std::io::copy(&mut stderr, &mut std::io::stderr()));
        Ok(Self { address: address.trim_end().parse()?, child })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }
}

impl Drop for NodeProcess {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        _ = self.child.wait();
    }
}
