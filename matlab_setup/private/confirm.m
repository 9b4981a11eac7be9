function confirm(options, question, otherwise_do)
% confirm(options, question, otherwise_do)  Return only if the user says yes.

fprintf('%s\n', question);
if options.Yes
    fprintf('Yes.\n');
    return
end
try
    answer = input('Type y or n: ', 's');
catch
    give_up('This session cannot ask questions. To agree to all, run slep_setup(''Yes'', true).');
end
if ~any(strcmpi(strtrim(answer), {'y', 'yes'}))
    give_up('Stopped, and your settings are unchanged. %s', otherwise_do);
end
end
