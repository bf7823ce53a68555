//! The fields of each call's record. A record does not say how long it is, so all must be known.

use std::sync::LazyLock;

/// Each call's name and fields, in the order of their codes.
///
/// `b`, `h`, `i` and `l` are numbers of one, two, four and eight bytes, and capitals are lists of
/// them behind a count. `M` is a list of `I`, `T` one of `B`, and `s` one of statuses. Only the root
/// has the fields in brackets. Calls with `!` join other programs, and are not replayed.
const LAYOUTS: &str = "
    Send:ihiih Recv:ihiihs Get_count:shi Bsend:ihiih Ssend:ihiih Rsend:ihiih Buffer_attach:i
    Buffer_detach:i Isend:ihiihi Ibsend:ihiihi Issend:ihiihi Irsend:ihiihi Irecv:ihiihi Wait:is
    Test:iis Request_free:i Waitany:iIis Testany:iIiis Waitall:iIs Testall:iIis Waitsome:iIiIs
    Testsome:iIiIs Iprobe:iihis Probe:iihs Cancel:i Test_cancelled:si Send_init:ihiihi
    Bsend_init:ihiihi Ssend_init:ihiihi Rsend_init:ihiihi Recv_init:ihiihi Start:i Startall:iI
    Sendrecv:ihiiihiihs Sendrecv_replace:ihiiiihs Type_contiguous:ihh Type_vector:iiihh
    Type_hvector:iiihh Type_indexed:iIIhh Type_hindexed:iIIhh Type_struct:iIIHh Address:i
    Type_extent:hi Type_size:hi Type_lb:hi Type_ub:hi Type_commit:h Type_free:h Get_elements:shi
    Pack:ihiiih Unpack:iiiihh Pack_size:ihhi Barrier:h Bcast:ihih Gather:iihih(ih)
    Gatherv:iiihih(II)h Scatter:iihih(ih) Scatterv:iihihih(II) Allgather:ihihh
    Allgatherv:iihIIhh Alltoall:ihihh Alltoallv:iIIhIIhh Reduce:ihbih Op_create:ib Op_free:b
    Allreduce:ihbh Reduce_scatter:iIhbh Scan:ihbh Group_size:hi Group_rank:hi
    Group_translate_ranks:hiIhI Group_compare:hhb Comm_group:hh Group_union:hhh
    Group_intersection:hhh Group_difference:hhh Group_incl:hiIh Group_excl:hiIh
    Group_range_incl:hiMh Group_range_excl:hiMh Group_free:h Comm_size:hi Comm_rank:hi
    Comm_compare:hhb Comm_dup:hh Comm_create:hhh Comm_split:hiih Comm_free:h Comm_test_inter:hi
    Comm_remote_size:hi Comm_remote_group:hh Intercomm_create:! Intercomm_merge:!
    Keyval_create:h Keyval_free:h Attr_put:hi Attr_get:hii Attr_delete:hi Topo_test:hb
    Cart_create:hiIIih Dims_create:iiII Graph_create:ihiIIih Graphdims_get:hii Graph_get:iihiiII
    Cartdim_get:hi Cart_get:ihiIII Cart_rank:ihIi Cart_coords:ihiiI Graph_neighbors_count:hii
    Graph_neighbors:ihiiI Cart_shift:hiiii Cart_sub:ihIh Cart_map:hiIIi Graph_map:ihiIIi
    Get_processor_name:Bi Get_version:ii Errhandler_create:h Errhandler_set:hh Errhandler_get:hh
    Errhandler_free:h Error_string:iBi Error_class:ii Wtime: Wtick: Init:T Finalize:
    Initialized:i Abort:hi Pcontrol: Close_port:B Comm_accept:! Comm_connect:! Comm_disconnect:h
    Comm_get_parent:h Comm_join:! Comm_spawn:! Comm_spawn_multiple:! Lookup_name:BhB
    Open_port:hB Publish_name:BhB Unpublish_name:BhB Accumulate:ihiiihbh Get:ihiiihh Put:ihiiihh
    Win_complete:h Win_create:iihhh Win_fence:bh Win_free:h Win_get_group:hh Win_lock:bibh
    Win_post:hbh Win_start:hbh Win_test:hi Win_unlock:ih Win_wait:h Alltoallw:iIIHIIHh
    Exscan:ihbh Add_error_class:i Add_error_code:ii Add_error_string:iB Comm_call_errhandler:hi
    Comm_create_keyval:h Comm_delete_attr:hh Comm_free_keyval:h Comm_get_attr:hhi
    Comm_get_name:hBi Comm_set_attr:hh Comm_set_name:hB File_call_errhandler:hi
    Grequest_complete:i Grequest_start:i Init_thread:Tbb Is_thread_main:i Query_thread:b
    Status_set_cancelled:si Status_set_elements:shi Type_create_keyval:h Type_delete_attr:hh
    Type_dup:hh Type_free_keyval:h Type_get_attr:hhi Type_get_contents:iiihiiiIIH
    Type_get_envelope:hiiib Type_get_name:hBi Type_set_attr:hh Type_set_name:hB
    Type_match_size:bih Win_call_errhandler:hi Win_create_keyval:h Win_delete_attr:hh
    Win_free_keyval:h Win_get_attr:hhi Win_get_name:hBi Win_set_attr:hh Win_set_name:hB
    Alloc_mem:ih Comm_create_errhandler:h Comm_get_errhandler:hh Comm_set_errhandler:hh
    File_create_errhandler:h File_get_errhandler:hh File_set_errhandler:hh Finalized:i Free_mem:
    Get_address:i Info_create:h Info_delete:hB Info_dup:hh Info_free:h Info_get:hBiBi
    Info_get_nkeys:hi Info_get_nthkey:hiB Info_get_valuelen:hBii Info_set:hBB
    Pack_external:Bihiii Pack_external_size:Bihi Request_get_status:iis
    Type_create_darray:iiiIBIIbhh Type_create_hindexed:iIIhh Type_create_hvector:iiihh
    Type_create_indexed_block:iiIhh Type_create_resized:hiih Type_create_struct:iIIHh
    Type_create_subarray:iIIIbhh Type_get_extent:hii Type_get_true_extent:hii
    Unpack_external:Biiiih Win_create_errhandler:h Win_get_errhandler:hh Win_set_errhandler:hh
    File_open:hBbhh File_close:h File_delete:Bh File_set_size:hl File_preallocate:hl
    File_get_size:hl File_get_group:hh File_get_amode:hb File_set_info:hh File_get_info:hh
    File_set_view:hlhhBh File_get_view:hlhhB File_read_at:hlihs File_read_at_all:hlihs
    File_write_at:hlihs File_write_at_all:hlihs File_iread_at:hlihi File_iwrite_at:hlihi
    File_read:hihs File_read_all:hihs File_write:hihs File_write_all:hihs File_iread:hihi
    File_iwrite:hihi File_seek:hlb File_get_position:hl File_get_byte_offset:hll
    File_read_shared:hihs File_write_shared:hihs File_iread_shared:hihi File_iwrite_shared:hihi
    File_read_ordered:hihs File_write_ordered:hihs File_seek_shared:hlb
    File_get_position_shared:hl File_read_at_all_begin:hlih File_read_at_all_end:hs
    File_write_at_all_begin:hlih File_write_at_all_end:hs File_read_all_begin:hih
    File_read_all_end:hs File_write_all_begin:hih File_write_all_end:hs
    File_read_ordered_begin:hih File_read_ordered_end:hs File_write_ordered_begin:hih
    File_write_ordered_end:hs File_get_type_extent:hhi Register_datarep:B File_set_atomicity:hi
    File_get_atomicity:hi File_sync:h Io_test:iis Io_wait:is Io_testall:iIis Io_waitall:iIs
    Io_testany:iIiis Io_waitany:iIis Io_waitsome:iIiIs Io_testsome:iIiIs Unused:!
    Function_enter:l Function_exit:l";

/// The codes of calls end here. That which follows the last record is higher, and has grown with the
/// versions.
pub const MPI_CALLS: u16 = 290;

/// The name and the fields of the call with a code, in a file of some version.
pub fn layout(code: u16, version: [u8; 3]) -> Option<(&'static str, &'static str)> {
    static BY_CODE: LazyLock<Vec<(&str, &str)>> =
        LazyLock::new(|| LAYOUTS.split_whitespace().filter_map(|it| it.split_once(':')).collect());
    let &(name, fields) = BY_CODE.get(usize::from(code))?;
    Some(match name {
        "Init" if version < [0, 6, 2] => (name, "iT"),
        "Cart_get" if version < [0, 6, 8] => (name, "ihiIIi"),
        "Type_struct" if version < [0, 6, 9] => (name, "iIiHh"),
        _ => (name, fields),
    })
}
