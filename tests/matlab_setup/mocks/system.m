function [status, output] = system(command)
% On the mock of Windows, only a command of quoted variables is understood.
if strcmp(computer(), 'PCWIN64')
    assert(regexp(command, '^<NUL( "%\w+%")+ 2>&1$'), 1);
    command = strrep(strrep(strrep(command, 'NUL', '/dev/null'), '%"', '"'), '%', '$');
end
[status, output] = builtin('system', command);
end
