# Stands for Enterprise Linux in the scratch root's database, so that rpm checks dependencies. It
# provides only names that EL 8 and 9 have, with EPEL. The libraries' are given in a macro.
Name:           el-base
Version:        8
Release:        1
Summary:        What the scratch root has
License:        GPL-2.0-only
BuildArch:      noarch
Provides:       /bin/sh /usr/bin/sh /bin/bash /usr/bin/bash rtld(GNU_HASH) %{libraries}
Provides:       dbus dkms elfutils-libelf-devel findutils gcc grep kmod make sed
Provides:       libselinux-utils policycoreutils selinux-policy-base

%description
Nothing.

%files
