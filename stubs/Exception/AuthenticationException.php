<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The server refused the credentials, or wants some. */
class AuthenticationException extends RuntimeException {}
