"""Usage: rights.py set PATH… | inherit FOLDER | show PATH…

`set` gives each path an owner, a group, an ACL that shuts the group out, and other attributes.
"""

import os
import struct
import sys

NOBODY = 2**32 - 1
ENTRIES = [(1, 7, NOBODY), (2, 5, 1234), (4, 0, NOBODY), (16, 5, NOBODY), (32, 0, NOBODY)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in ENTRIES)
LOCK_MEMORY = struct.pack("<5I", 0x02000001, 1 << 14, 0, 0, 0)

for path in sys.argv[2:]:
    if sys.argv[1] == "set":
        os.chown(path, 1111, 2222)
        os.setxattr(path, "user.tag", path.encode())
        os.setxattr(path, "system.posix_acl_access", ACL)
        if os.path.isfile(path):
            os.setxattr(path, "security.capability", LOCK_MEMORY)
    elif sys.argv[1] == "inherit":
        os.setxattr(path, "system.posix_acl_default", ACL)
    else:
        status = os.stat(path)
        attributes = sorted((name, os.getxattr(path, name)) for name in os.listxattr(path))
        print(path, status.st_uid, status.st_gid, oct(status.st_mode), attributes)
