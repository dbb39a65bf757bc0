/* QEMU's mps2-an386, with as little RAM as a small Cortex-M4 has, so that no scene could be copied there. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 1M
  RAM : ORIGIN = 0x20000000, LENGTH = 32K
}
