function failures = check_routes()
% failures = check_routes()  Try the ways to Python that no recorded case takes.

checks = {
    'kFoldCV', 'a selection routine', @selects
    'orderTree', 'a relative file name', @reads_files
    'eppMatrix', 'a large output', @returns_large_matrix
    'mcLeastR', 'the BLAS of SciPy', @multiplies
    'slep_path', 'labels, a sparse matrix and a struct', @classifies
    };
failures = {};
for k = 1:size(checks, 1)
    try
        if ~checks{k, 3}()
            error('slep:selftest', 'the result is wrong');
        end
        fprintf('%-30s passed      %s\n', checks{k, 1:2});
    catch failure
        if strcmp(failure.identifier, 'slep:ModuleNotFoundError')  % an extra is optional
            fprintf('%-30s not run     %s\n', checks{k, 1}, failure.message);
            continue
        end
        failures{end + 1} = sprintf('%s, %s: %s', checks{k, 1:2}, failure.message); %#ok<AGROW>
        fprintf('FAILED %s\n', failures{end});
    end
end
end

function A = waves(m, n)
% Data that looks random, and leaves the user's random generator alone.
A = sin(reshape(1:m * n, m, n) .^ 2);
end

function ok = is_close(got, expected)
ok = isequal(size(got), size(expected)) && ...
    norm(got(:) - expected(:), Inf) <= 1e-6 * norm(expected(:), Inf);
end

function ok = selects()
% The least penalty must predict an exact response best.
A = waves(30, 5);
errors = kFoldCV(3, A, A(:, 2), [0.9, 0.5, 0.01], [], struct('rFlag', 1), 'LeastR');
ok = numel(errors) == 3 && all(diff(errors) < 0);
end

function ok = reads_files()
% A child may not exceed its parent, so the two meet.
folder = tempname();
mkdir(folder);
here = cd(folder);
cleanup = onCleanup(@() leave(folder, here));
file = fopen('tree.txt', 'w');
fprintf(file, '1 1 2\n');
fclose(file);
ok = is_close(orderTree('tree.txt', [1; 3], 1, 2), [2; 2]);
end

function leave(folder, here)
cd(here);
delete(fullfile(folder, 'tree.txt'));
rmdir(folder);
end

function ok = returns_large_matrix()
% With no penalty the proximal step changes nothing.
V = waves(10000, 3);
ok = is_close(call_packed('eppMatrix', 1, V, 10000, 3, 0, 2), V);
end

function ok = multiplies()
% With no penalty the fit is least squares.
A = waves(200, 40);
X = waves(40, 12);
ok = is_close(mcLeastR(A, A * X, 0, struct('tFlag', 5, 'maxIter', 500)), X);
end

function ok = classifies()
% With little penalty, a column that decides the class gives back every label.
A = sparse(waves(30, 5));
labels = {'no'; ['tr', native2unicode(uint8([195, 168]), 'UTF-8'), 's']};
y = labels(1 + (full(A(:, 2)) > 0));
fit = slep_path(A, y, 'logistic', 'Lambda', 1e-5, 'Intercept', true);
ok = isequal(slep_predict(fit, A), y);
end
