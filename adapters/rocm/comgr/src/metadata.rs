//! What a code object says of itself.

use std::ffi::CStr;

use comgr_sys::*;

use crate::object::{Owned, Result, comgr_call, create, read, text};
use crate::{Comgr, Error, ISA_PREFIX};

/// A kernel of a code object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelMetadata {
    /// Its symbol.
    pub name: String,
    /// The parameters that its caller passes, without those that the runtime adds.
    pub parameters: Vec<ParameterMetadata>,
    /// The group size that it was compiled for.
    pub required_group_size: Option<[usize; 3]>,
    /// The wavefront size that it was compiled for.
    pub wavefront: usize,
    /// The parameters that the runtime adds, by kind: `block_count_x`, `grid_dims`.
    pub hidden: Vec<(String, ParameterMetadata)>,
    /// The size of all its arguments, hidden ones included.
    pub argument_bytes: usize,
    /// The local memory that it declares.
    pub local_bytes: usize,
    /// The private memory of one work-item, without any stack of unknown depth.
    pub private_bytes: usize,
    /// The most work-items in a group.
    pub max_group_size: usize,
    /// The vector registers of one work-item.
    pub registers: usize,
}

/// Where a parameter is among a kernel's arguments, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct ParameterMetadata {
    pub offset: usize,
    pub size: usize,
}

impl Comgr {
    /// The architecture that a whole code object was built for, with the features that it needs.
    pub fn architecture_of(&self, image: &[u8]) -> Result<String> {
        let data = self.data(AMD_COMGR_DATA_KIND_EXECUTABLE, "image", image)?;
        let isa = text(read!(self, amd_comgr_get_data_isa_name(data.handle))?);
        Ok(isa.strip_prefix(ISA_PREFIX).unwrap_or(&isa).to_owned())
    }

    /// The kernels of a whole, linked code object.
    pub fn kernels(&self, image: &[u8]) -> Result<Vec<KernelMetadata>> {
        let data = self.data(AMD_COMGR_DATA_KIND_EXECUTABLE, "image", image)?;
        let node =
            create!(self, amd_comgr_get_data_metadata(data.handle), amd_comgr_destroy_metadata)?;
        Node { comgr: self, node }.list(c"amdhsa.kernels")?.iter().map(Node::kernel).collect()
    }
}

/// A map, list or scalar of the metadata.
struct Node<'a> {
    comgr: &'a Comgr,
    node: Owned<amd_comgr_metadata_node_t>,
}

impl Node<'_> {
    fn kernel(&self) -> Result<KernelMetadata> {
        let (mut parameters, mut hidden) = (Vec::new(), Vec::new());
        for argument in self.list(c".args")? {
            let offset = argument.get(c".offset")?.number()?;
            let place = ParameterMetadata { offset, size: argument.get(c".size")?.number()? };
            match argument.get(c".value_kind")?.text()?.strip_prefix("hidden_") {
                Some(kind) => hidden.push((kind.to_owned(), place)),
                None => parameters.push(place),
            }
        }
        let number = |key| self.get(key)?.number();
        let required = self.list(c".reqd_workgroup_size")?;
        let required: Vec<_> = required.iter().map(Node::number).collect::<Result<_>>()?;
        Ok(KernelMetadata {
            name: self.get(c".name")?.text()?,
            parameters,
            required_group_size: required.try_into().ok(),
            wavefront: number(c".wavefront_size")?,
            hidden,
            argument_bytes: number(c".kernarg_segment_size")?,
            local_bytes: number(c".group_segment_fixed_size")?,
            private_bytes: number(c".private_segment_fixed_size")?,
            max_group_size: number(c".max_flat_workgroup_size")?,
            registers: number(c".vgpr_count")?,
        })
    }

    fn get(&self, key: &CStr) -> Result<Self> {
        let (comgr, map) = (self.comgr, self.node.handle);
        let node = create!(
            comgr,
            amd_comgr_metadata_lookup(map, key.as_ptr()),
            amd_comgr_destroy_metadata
        )?;
        Ok(Self { comgr, node })
    }

    /// The items of a list in this map. An empty list is left out of the metadata.
    fn list(&self, key: &CStr) -> Result<Vec<Self>> {
        let list = match self.get(key) {
            Err(Error::Call { status: AMD_COMGR_STATUS_ERROR, .. }) => return Ok(Vec::new()),
            found => found?,
        };
        let (comgr, items, mut count) = (self.comgr, list.node.handle, 0);
        comgr_call!(comgr, amd_comgr_get_metadata_list_size(items, &mut count))?;
        let item = |index| {
            create!(comgr, amd_comgr_index_list_metadata(items, index), amd_comgr_destroy_metadata)
        };
        (0..count).map(|index| Ok(Self { comgr, node: item(index)? })).collect()
    }

    fn text(&self) -> Result<String> {
        read!(self.comgr, amd_comgr_get_metadata_string(self.node.handle)).map(text)
    }

    /// comgr gives every scalar as text.
    fn number(&self) -> Result<usize> {
        let text = self.text()?;
        text.parse().map_err(|_| Error::Call {
            function: "amd_comgr_get_metadata_string",
            status: AMD_COMGR_STATUS_ERROR,
            log: format!("the code object's metadata has {text:?} in place of a number"),
        })
    }
}
