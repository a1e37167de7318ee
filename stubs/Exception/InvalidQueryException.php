<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The statement parses, but does not fit the schema or its arguments. */
class InvalidQueryException extends ValidationException {}
