//! The floor: two processes that only copy, with one read and one write each. They are this program,
//! run again with [`FLAG`].

use std::env;
use std::fs::File;
use std::io::{Read, Write, stdin, stdout};
use std::net::UdpSocket;
use std::os::fd::AsFd;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::kernel;
use crate::process::{Hosts, Process};

pub const FLAG: &str = "--copy";

/// What the two processes read and write.
#[derive(Clone, Copy)]
pub enum Ends<'a> {
    /// The sender's standard input, and the receiver's standard output.
    Pipes,
    /// This evdev node, and a new virtual pad with this name.
    Pads { source: &'a str, copy: &'a str },
}

/// Starts a sender and a receiver, with UDP between them.
pub fn start(hosts: Hosts, ends: Ends) -> Result<[Process; 2]> {
    let (source, copy) = match ends {
        Ends::Pipes => ("-", "-"),
        Ends::Pads { source, copy } => (source, copy),
    };
    let this = env::current_exe()?;
    let arguments = [FLAG, hosts.consumer, "receive", copy];
    let mut receiver = Process::start(hosts.at_consumer().arg(&this).args(arguments))?;
    let arguments = [FLAG, hosts.owner, "send", source, receiver.read_line()?];
    let mut sender = Process::start(Command::new(&this).args(arguments))?;
    sender.read_line()?;
    Ok([sender, receiver])
}

/// The body of either process. It prints its address once it is ready.
pub fn run(arguments: &[String]) -> Result<()> {
    let (ip, arguments) = arguments.split_first().context("it needs an address")?;
    let socket = UdpSocket::bind((ip.as_str(), 0))?;
    let mut buffer = [0; 1024];
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["send", source, to] => {
            let mut source = if *source == "-" { unbuffered(stdin())? } else { File::open(source)? };
            socket.connect(to)?;
            println!("{}", socket.local_addr()?);
            while let length @ 1.. = source.read(&mut buffer)? {
                socket.send(&buffer[..length])?;
            }
            Ok(())
        }
        ["receive", copy] => {
            let mut copy =
                if *copy == "-" { unbuffered(stdout())? } else { unbuffered(kernel::make_pad(copy)?)? };
            println!("{}", socket.local_addr()?);
            loop {
                let length = socket.recv(&mut buffer)?;
                copy.write_all(&buffer[..length])?;
            }
        }
        _ => bail!("{FLAG} is for the benchmark's own use"),
    }
}

fn unbuffered(open: impl AsFd) -> Result<File> {
    Ok(open.as_fd().try_clone_to_owned()?.into())
}
