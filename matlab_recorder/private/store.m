function store(k, call)
% store(k, call)  Add a finished call to the journal. A failure here must not stop the script.

session = current();
name = sprintf('%s_%d', call.described.name, session.stored(k) + 1);
[message, identifier] = lasterr(); %#ok<LERR>
try
    [example, pool] = as_case(name, call, session.pool);
    if strncmp(example.fn, 'pathSolution', 12)
        example.inner = cell(1, numel(session.inner));
        for j = 1:numel(session.inner)
            [example.inner{j}, pool] = as_case(sprintf('%s_%d', name, j), session.inner{j}, pool);
        end
    end
    pool.room = pool.room - bytes_of(example);
    if pool.room < 0
        error('slep:record', 'the file would be larger than the option ''megabytes'' allows');
    end
    arrays = pool.arrays(numel(session.pool.arrays) + 1:end); %#ok<NASGU>
    % The part gets its name only when it is whole, so a crash leaves no broken one.
    save(journal_of(session.file, 0), 'example', 'arrays', part_format());
    move_file(journal_of(session.file, 0), journal_of(session.file, sum(session.stored) + 1));
    session.pool = pool;
    session.stored(k) = session.stored(k) + 1;
catch failure
    reason = sprintf('Calls of %s were not stored: %s.', call.described.name, failure.message);
    session.lost = unique([session.lost, {reason}]);
    lasterr(message, identifier); %#ok<LERR>
end
current(session);
end

function option = part_format()
% Version 6 spends no time on compression, but in MATLAB it cannot hold all text.
option = '-v7';
if in_octave()
    option = '-v6';
end
end

function [example, pool] = as_case(name, call, pool)
described = call.described;
example = struct('name', name, 'fn', described.name, 'args', [], 'kind', 'match');
[args, pool] = encoded(call.args, pool);
example.args = reshape(with_tree_file(described.name, args, call.args), 1, []);
out = call.out(1:min(end, described.outputs));
example.out = cellfun(@numbers_of, out, 'UniformOutput', false);
if strncmp(described.name, 'tesla', 5) && ~isempty(out) && isfield(out{1}, 'gap')
    % These are the gaps of SLEP's inner iteration, and a struct has one tolerance for all fields.
    example.out{1} = rmfield(example.out{1}, 'gap');
end
example.tol = described.tol(1:min(end, numel(out)));
if has_general_q(call.args(described.q(described.q <= numel(call.args))))
    % SLEP then solves its proximal step only to about 1e-8. This is reference_data's tolerance.
    example.tol(example.tol < 2e-6) = 2e-6;
end
example.note = '';
example.source = call.source;
end

function yes = has_general_q(holder)
q = [holder{:}];
if isfield(q, 'q')
    q = q.q;
end
yes = isnumeric(q) && isscalar(q) && q > 1 && q ~= 2 && q < 1e6;
end

function args = with_tree_file(name, args, given)
if any(strcmp(name, {'orderTree', 'orderTree_without_nonnegative'}))
    args{1} = ['file:', fileread(given{1})];
elseif strcmp(name, 'orderLeast') && numel(given) > 3 && reads_a_tree(given{4})
    args{4}.FileName = ['file:', fileread(given{4}.FileName)];
end
end

function yes = reads_a_tree(opts)
yes = all(isfield(opts, {'treeFlag', 'FileName'})) && isequal(opts.treeFlag, 4);
end

function value = numbers_of(value)
% Only numbers are compared, and sll_opts returns whatever else the script put in opts.
if isstruct(value) && isscalar(value)
    keep = structfun(@(field) isnumeric(field) || islogical(field), value);
    names = fieldnames(value);
    value = structfun(@numbers_of, rmfield(value, names(~keep)), 'UniformOutput', false);
elseif issparse(value)
    value = double(value);
elseif ~(isnumeric(value) || islogical(value))
    value = [];
end
end
