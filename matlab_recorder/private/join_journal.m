function join_journal(file, complete)
% join_journal(file, complete)  Join the journal into one .mat file, and print what it holds.
%
% Only a complete recording takes the place of an existing file, which is then kept as .old.

journal = journal_of(file);
[data, cases] = read_journal(file); %#ok<ASGLU>
if isempty(cases)
    remove_folder(journal);
    warning('slep:record:empty', ['No call of SLEP was recorded, so %s was not written. ', ...
        'SLEP must be on the path, and not in the current folder.'], file);
    return
end
joined = fullfile(journal, 'joined.mat');
save(joined, 'data', 'cases', '-v7');
if ~complete
    file = free_name(file);
elseif exist(file, 'file')
    move_file(file, [file, '.old']);
end
move_file(joined, file);
remove_folder(journal);
print_summary(file, cases);
end

function [data, cases] = read_journal(file)
cases = {};
arrays = {};
while exist(journal_of(file, numel(cases) + 1), 'file')
    part = load(journal_of(file, numel(cases) + 1));
    cases{end + 1} = part.example; %#ok<AGROW>
    arrays{end + 1} = part.arrays; %#ok<AGROW>
end
arrays = [{}, arrays{:}];
data = struct();
for k = 1:numel(arrays)
    data.(sprintf('array%d', k)) = arrays{k};
end
end

function name = free_name(file)
name = file;
number = 0;
while exist(name, 'file')
    number = number + 1;
    name = sprintf('%s_unfinished%d.mat', file(1:end - 4), number);
end
end

function print_summary(file, cases)
fprintf('Recorded in %s:\n', file);
names = cellfun(@(example) example.fn, cases, 'UniformOutput', false);
sources = cellfun(@(example) example.source, cases, 'UniformOutput', false);
for name = unique(names)
    answered = sources(strcmp(names, name{1}));
    for source = unique(answered)
        fprintf('%6d  %-22s %s\n', sum(strcmp(answered, source{1})), name{1}, source{1});
    end
end
end
