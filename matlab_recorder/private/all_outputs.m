function outputs = all_outputs(target, wanted, declared, args)
% outputs = all_outputs(target, wanted, declared, args)  As many outputs as the call can give.
%
% Some solvers leave their last outputs unset under some options, and an edited one may have
% fewer. The call is then repeated with fewer. Only the call that the script made may fail.

if wanted >= declared
    outputs = outputs_of(target, wanted, args);
    return
end
[message, identifier] = lasterr(); %#ok<LERR>
count = declared;
while count > wanted
    try
        outputs = attempt(target, count, args, count < declared);
        lasterr(message, identifier); %#ok<LERR>
        return
    catch failure
        count = count - 1;
        if ~lacks_an_output(failure)
            count = wanted;
        end
    end
end
outputs = attempt(target, wanted, args, true);
lasterr(message, identifier); %#ok<LERR>
end

function outputs = attempt(target, count, args, is_repeated)
if is_repeated
    % The first attempt has printed whatever the function prints.
    evalc('outputs = outputs_of(target, count, args);');
else
    outputs = outputs_of(target, count, args);
end
end

function yes = lacks_an_output(failure)
words = [failure.identifier, ' ', failure.message];
yes = ~isempty(regexpi(words, 'output|undefined|maxlhs', 'once'));
end
