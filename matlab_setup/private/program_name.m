function name = program_name(host, name)
% name = program_name(host, name)  With .exe on Windows.

if strcmp(host.system, 'windows')
    name = [name, '.exe'];
end
end
