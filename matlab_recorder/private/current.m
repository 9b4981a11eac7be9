function session = current(replacement)
% session = current()  The running recording, or []. current(session) replaces it.
%
% start.m lists its fields. The lock keeps it through clear all.

persistent kept
if nargin > 0
    mlock();
    kept = replacement;
end
session = kept;
end
