function values = unpack_values(r)
% values = unpack_values(r)  The cell row of values that slep/bridge/reply.py wrote into the row r.

values = cell(1, r(2));
for k = 1:r(2)
    entry = r(6 * k - 3:6 * k + 2);
    if entry(1) > 0
        data = r(entry(1):entry(2));
    else
        data = fetch_large(-entry(1));
    end
    switch entry(6)
        case 0
            values{k} = reshape(data, entry(3:5));
        case 1
            values{k} = single(reshape(data, entry(3:5)));
        case 4
            values{k} = char(data);
            if any(data > 127)
                values{k} = native2unicode(uint8(data), 'UTF-8');
            end
        case 5
            triplets = reshape(data, [], 3);
            values{k} = sparse(triplets(:, 1), triplets(:, 2), triplets(:, 3), entry(3), entry(4));
        case 6
            values{k} = unpack_values(data);
        case 7
            fields = unpack_values(data);
            values{k} = cell2struct(fields(2:end), regexp(fields{1}, '\n', 'split'), 2);
        case 10
            values{k} = false(entry(3:5));
            values{k}(data) = true;
        case 11
            coded = unpack_values(data);
            words = regexp(coded{1}, char(31), 'split');
            values{k} = reshape(words(coded{2}), entry(3:5));
        case 12
            pairs = reshape(data, [], 2);
            values{k} = zeros(entry(3:5));
            values{k}(pairs(:, 1)) = pairs(:, 2);
    end
end
end
