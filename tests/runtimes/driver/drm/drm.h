// The kernel's kfd_ioctl.h includes this header, which Debian 12 lacks, for these types alone.
#pragma once

#include <linux/types.h>
