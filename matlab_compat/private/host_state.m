function host = host_state()
% host = host_state()  The current folder and the number of threads, which Python may not share.

try
    folder = pwd();
catch
    folder = '.';  % it was deleted
end
host = struct('folder', folder, 'threads', maxNumCompThreads());
end
