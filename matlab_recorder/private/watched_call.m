function outputs = watched_call(k, wanted, args)
% outputs = watched_call(k, wanted, args)  Make a call that is stored, or whose own calls are not.

session = current();
described = session.functions(k);
target = session.targets{k};
is_inner = session.nested;
is_stored = is_inner || session.stored(k) < session.limit;
restore = enter(session, is_stored && strncmp(described.name, 'pathSolution', 12)); %#ok<NASGU>
if ~is_stored
    outputs = outputs_of(target, wanted, args);
    return
end

call = struct('described', described, 'source', session.sources{k});
call.args = with_copies(args, described.overwrites);
if strcmp(described.name, 'invCov') && wanted == 0
    % SLEP's invCov has no outputs: it leaves its results in its arguments.
    outputs = outputs_of(target, 0, args);
    call.out = outputs;
    if isempty(outputs)
        call.out = args(described.overwrites);
    end
else
    call.out = all_outputs(target, wanted, described.outputs, args);
    outputs = call.out(1:min(max(wanted, 1), end));
end

if isempty(call.out)
    return
elseif is_inner
    session = current();
    session.inner{end + 1} = call;
    current(session);
else
    quietly(@store, k, call);
end
end

function restore = enter(session, is_path)
% Until restore is destroyed, by an error or Ctrl-C too, only the solvers of a path are watched.
watched = session.watched;
nested = session.nested;
restore = onCleanup(@() leave(watched, nested));
session.nested = true;
session.watched(:) = false;
if is_path
    session.watched = session.is_solver;
end
current(session);
end

function leave(watched, nested)
session = current();
session.watched = watched;
session.nested = nested;
if ~nested
    session.inner = {};
    % A solver past the limit stays watched, so that its kernels do not count as outermost.
    session.watched = session.stored < session.limit | session.is_solver;
end
current(session);
end

function args = with_copies(args, positions)
% A MEX file that writes into an array changes every variable that shares its memory.
for k = positions(positions <= numel(args))
    if isnumeric(args{k}) && ~isempty(args{k})
        args{k}(1) = args{k}(1);
    end
end
end
