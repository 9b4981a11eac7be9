function host = host_state()
% host = host_state()  The current folder and the number of threads, which Python may not share.

persistent has_limit
if isempty(has_limit)
    has_limit = exist('maxNumCompThreads') > 0; %#ok<EXIST>
end
host = struct('folder', '.', 'threads', 0);
try %#ok<TRYNC>
    host.folder = pwd();  % fails in a folder that was deleted
end
if has_limit
    host.threads = maxNumCompThreads();
end
end
