classdef partialDCT
    % partialDCT  Rows of the orthonormal DCT-II, as an operator that every solver takes for A.
    %
    %     A = partialDCT(n, m, J)
    %
    % A is m x n. Its rows are rows J(1:m), counted from 1, of the transform of length n.
    % A * x and A' * y take O(n log n) operations, and the matrix is never formed.

    properties (SetAccess = private)
        n
        m
        J
        adjoint = 0
    end

    methods
        function A = partialDCT(n, m, J)
            if nargin < 3
                too_few('partialDCT', 'n, m, J');
            end
            A.n = n;
            A.m = m;
            A.J = J;
            call_packed('check', 1, A);
        end

        function A = ctranspose(A)
            A.adjoint = 1 - A.adjoint;
        end

        function A = transpose(A)
            A = ctranspose(A);
        end

        function y = mtimes(A, x)
            if isa(A, 'partialDCT')
                y = call_packed('mtimes', 1, A, x);
            else
                y = mtimes(ctranspose(x), A.').';
            end
        end

        function varargout = size(A, varargin)
            extent = double([A.m, A.n]);
            if A.adjoint
                extent = fliplr(extent);
            end
            [varargout{1:max(1, nargout)}] = size(sparse(extent(1), extent(2)), varargin{:});
        end
    end
end
