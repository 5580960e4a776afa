/// Has the allocator give large frames back to the system once they are freed. Call it as a program starts.
///
/// By default glibc raises this threshold after each large block, and then keeps tens of megabytes for good.
pub fn release_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: mallopt takes two integers, and only changes a setting of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 * 1024);
    }
}
