function session = current(replacement)
% session = current()  The running recording, or []. current(session) replaces it.
%
% start_recording.m lists its fields. The lock keeps it through clear all.

persistent kept
if nargin > 0
    mlock();
    kept = replacement;
    if isempty(kept)
        munlock();
    end
end
session = kept;
end
