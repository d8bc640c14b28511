// The test needs_no_driver reads which shared libraries this program needs. It calls none of them,
// so NVRTC's presence among them shows that the linker has dropped nothing.
int main() { return 0; }
