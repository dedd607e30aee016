//! Hands a file descriptor to other processes of the same user.
//!
//! It goes over a socket, since `pidfd_getfd` needs the right to debug its owner, and most systems
//! deny that to a child or a sibling.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::Arc;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, Shutdown, sockopt,
};

const ROOM: usize = rustix::cmsg_space!(ScmRights(1));

/// A descriptor that can be fetched until this is dropped.
pub struct DescriptorOffer {
    pub ticket: Ticket,
    listener: Arc<UnixListener>,
}

/// What another process needs to fetch it.
pub type Ticket = [u8; 16];

fn address(ticket: &Ticket) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("urus-{:x}", u128::from_le_bytes(*ticket)))
}

fn is_our_user(peer: &UnixStream) -> bool {
    sockopt::socket_peercred(peer).is_ok_and(|it| it.uid == rustix::process::geteuid())
}

impl DescriptorOffer {
    pub fn new(descriptor: OwnedFd) -> io::Result<Self> {
        let mut ticket = Ticket::default();
        rustix::rand::getrandom(&mut ticket, rustix::rand::GetRandomFlags::empty())?;
        let listener = Arc::new(UnixListener::bind_addr(&address(&ticket)?)?);
        let served = listener.clone();
        c_api::thread::spawn("urus-ipc", move || {
            // A peer that has gone is its own loss.
            for peer in served.incoming().map_while(Result::ok).filter(is_our_user) {
                _ = send(&peer, &descriptor);
            }
        })?;
        Ok(Self { ticket, listener })
    }

    pub fn fetch(ticket: &Ticket) -> io::Result<OwnedFd> {
        let owner = UnixStream::connect_addr(&address(ticket)?)?;
        if !is_our_user(&owner) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let mut room = [MaybeUninit::uninit(); ROOM];
        let mut rights = RecvAncillaryBuffer::new(&mut room);
        let flags = RecvFlags::CMSG_CLOEXEC;
        rustix::net::recvmsg(&owner, &mut [IoSliceMut::new(&mut [0])], &mut rights, flags)?;
        let descriptor = rights.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut all) => all.next(),
            _ => None,
        });
        descriptor.ok_or(ErrorKind::UnexpectedEof.into())
    }
}

fn send(peer: &UnixStream, descriptor: &OwnedFd) -> io::Result<usize> {
    let (mut room, descriptors) = ([MaybeUninit::uninit(); ROOM], [descriptor.as_fd()]);
    let mut rights = SendAncillaryBuffer::new(&mut room);
    rights.push(SendAncillaryMessage::ScmRights(&descriptors));
    Ok(rustix::net::sendmsg(peer, &[IoSlice::new(&[0])], &mut rights, SendFlags::NOSIGNAL)?)
}

impl Drop for DescriptorOffer {
    /// It ends the thread's wait for a peer.
    fn drop(&mut self) {
        _ = rustix::net::shutdown(&*self.listener, Shutdown::Both);
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    #[test]
    fn a_descriptor_can_be_fetched_again_and_again_until_the_offer_ends() {
        let (mut reader, writer) = io::pipe().unwrap();
        let offer = DescriptorOffer::new(writer.into()).unwrap();
        let ticket = offer.ticket;
        for byte in [b"a", b"b"] {
            std::fs::File::from(DescriptorOffer::fetch(&ticket).unwrap()).write_all(byte).unwrap();
        }
        drop(offer);
        // The pipe ends only once the offer's own descriptor has been closed.
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        assert!(text == "ab" && DescriptorOffer::fetch(&ticket).is_err());
    }
}
